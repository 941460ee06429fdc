//! Finds the action that a method, a path and a query stand for.

use std::borrow::Cow;
use std::cmp::Reverse;

use http::HeaderMap;
use percent_encoding::percent_decode_str;

/// The requests that stand for one action of a REST service.
#[derive(Debug, Clone, Copy)]
pub struct Route {
    pub action: &'static str,
    pub method: &'static str,
    /// With labels: `{Name}` takes a segment, and `{Name+}` as many as the rest of the path leaves.
    pub path: &'static str,
    /// The query keys that mark it, some as `key=value`, separated by spaces.
    pub query: &'static str,
    /// The headers that mark it, separated by spaces.
    pub headers: &'static str,
}

/// How one action of a REST service travels, there and back.
#[derive(Debug)]
pub struct Binding {
    pub route: Route,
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
    pub route: Route,
    /// Percent-decoded, by name.
    pub labels: Vec<(&'static str, Vec<u8>)>,
    /// How much of the request the route accounts for: fixed segments, and then marks. The best match has the most.
    pub fit: (usize, usize),
}

impl Target<'_> {
    /// Among equals, the first route wins.
    pub fn best(&self, routes: impl Iterator<Item = Route>) -> Option<Match> {
        routes.filter_map(|route| self.matching(route)).min_by_key(|found| Reverse(found.fit))
    }

    fn matching(&self, route: Route) -> Option<Match> {
        let has = |mark: &str| match mark.split_once('=') {
            Some((wanted, fixed)) => self.query.iter().any(|(key, value)| key == wanted && value == fixed),
            None => self.query.iter().any(|(key, _)| key == mark),
        };
        let (keys, headers) = (route.query.split_ascii_whitespace(), route.headers.split_ascii_whitespace());
        let is_marked = route.method == self.method
            && keys.clone().all(has)
            && headers.clone().all(|name| self.headers.contains_key(name));
        if !is_marked {
            return None;
        }
        let mut found = Match { route, labels: Vec::new(), fit: (0, 2 * keys.count() + headers.count()) };
        let mut rest = self.path;
        let mut patterns = route.path.split('/').filter(|pattern| !pattern.is_empty());
        while let Some(pattern) = patterns.next() {
            rest = rest.strip_prefix('/')?;
            let end = if pattern.ends_with("+}") {
                let slashes_from_end = rest.rmatch_indices('/').map(|(index, _)| index);
                slashes_from_end.take(patterns.clone().count()).last()
            } else {
                rest.find('/')
            };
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
