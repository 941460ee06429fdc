//! Finds the action that a method, a path and a query stand for.

use std::borrow::Cow;

use http::HeaderMap;
use percent_encoding::percent_decode_str;

/// How one action of a REST service travels.
#[derive(Debug)]
pub struct Route {
    pub action: &'static str,
    pub method: &'static str,
    /// With labels: `{Name}` takes a segment, and `{Name+}` all that is left.
    pub path: &'static str,
    /// The query keys that mark it, some as `key=value`.
    pub query: &'static [&'static str],
    /// The headers that mark it.
    pub headers: &'static [&'static str],
    pub status: u16,
    /// The root element of its reply, in XML.
    pub root: &'static str,
}

/// What a request asks for.
pub struct Target<'a> {
    pub method: &'a str,
    pub path: &'a str,
    pub query: &'a [(Cow<'a, str>, Cow<'a, str>)],
    pub headers: &'a HeaderMap,
}

pub struct Match {
    pub route: &'static Route,
    /// Percent-decoded, by name.
    pub labels: Vec<(&'static str, Vec<u8>)>,
    /// How much of the request the route accounts for: fixed segments, and then marks. The best match has the most.
    pub fit: (usize, usize),
}

impl Target<'_> {
    /// Among equals, the first route wins.
    pub fn best(&self, routes: &'static [Route]) -> Option<Match> {
        routes.iter().rev().filter_map(|route| self.matching(route)).max_by_key(|found| found.fit)
    }

    fn matching(&self, route: &'static Route) -> Option<Match> {
        let has = |mark: &&str| match mark.split_once('=') {
            Some((wanted, fixed)) => self.query.iter().any(|(key, value)| key == wanted && value == fixed),
            None => self.query.iter().any(|(key, _)| key == mark),
        };
        let is_marked = route.method == self.method
            && route.query.iter().all(has)
            && route.headers.iter().all(|name| self.headers.contains_key(*name));
        if !is_marked {
            return None;
        }
        let mut found = Match { route, labels: Vec::new(), fit: (0, 2 * route.query.len() + route.headers.len()) };
        let mut rest = self.path;
        for pattern in route.path.split('/').filter(|pattern| !pattern.is_empty()) {
            rest = rest.strip_prefix('/')?;
            let end = if pattern.ends_with("+}") { None } else { rest.find('/') };
            let segment;
            (segment, rest) = rest.split_at(end.unwrap_or(rest.len()));
            match pattern.strip_prefix('{') {
                Some(label) if !segment.is_empty() => {
                    found.labels.push((label.trim_end_matches(['+', '}']), percent_decode_str(segment).collect()));
                }
                None if segment == pattern => found.fit.0 += 1,
                _ => return None,
            }
        }
        matches!(rest, "" | "/").then_some(found)
    }
}
