//! A question as a person asks it, on the command line or on the dashboard.

use mocklord_core::network::Network;

use crate::report::{Connection, Report};
use crate::{Analysis, End, NoEnd, Ports, Question, Selector};

/// How many pairs of ends one question may be about.
const MOST_PAIRS: usize = 10_000;

#[derive(Debug, Clone)]
pub struct Query {
    pub from: String,
    /// Without one, it asks for all that the internet can connect to.
    pub to: Option<String>,
    pub ports: Option<Ports>,
    pub is_direct: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error("'{0}': {1}")]
    NoEnd(String, NoEnd),
    #[error("name where to connect to; only `internet` goes without, and lists what is exposed")]
    NoDestination,
    #[error("the two ends are the same, or neither is in a VPC")]
    NoPair,
    #[error("the ends make {0} pairs, and the limit is {MOST_PAIRS}; name fewer")]
    TooMany(usize),
}

impl Query {
    pub fn answer(&self, network: &Network) -> Result<Report, QueryError> {
        let analysis = Analysis::new(network);
        let question = Question { is_direct: self.is_direct, ..Question::new(self.ports.clone()) };
        let Some(to) = &self.to else {
            if Selector::from(&*self.from) != Selector::Internet {
                return Err(QueryError::NoDestination);
            }
            return Ok(Report::Exposed(analysis.exposures(&question).iter().map(Into::into).collect()));
        };
        let select = |text: &str| analysis.select(&text.into()).map_err(|why| QueryError::NoEnd(text.into(), why));
        let clients = select(&self.from)?;
        let servers = select(to)?;
        let connect = |(from, to)| Connection::new(from, to, &analysis.connect(from, to, &question));
        Ok(Report::Connections(End::pairs(&clients, &servers)?.into_iter().map(connect).collect()))
    }
}

impl End<'_> {
    /// Each client with each server that is not itself.
    pub fn pairs<'b>(clients: &'b [Self], servers: &'b [Self]) -> Result<Vec<(&'b Self, &'b Self)>, QueryError> {
        let count = clients.len().saturating_mul(servers.len());
        if count > MOST_PAIRS {
            return Err(QueryError::TooMany(count));
        }
        let is_pair = |(from, to): &(&Self, &Self)| {
            from.component() != to.component() && !matches!((from, to), (End::Outside(_), End::Outside(_)))
        };
        let pairs: Vec<_> =
            clients.iter().flat_map(|from| servers.iter().map(move |to| (from, to))).filter(is_pair).collect();
        if pairs.is_empty() { Err(QueryError::NoPair) } else { Ok(pairs) }
    }
}
