//! The method, the path and the marks by which a REST service tells its actions apart.

use super::botocore::{Model, Operation};

pub struct Route<'m> {
    pub action: &'m str,
    pub method: &'m str,
    pub path: &'m str,
    /// The query keys that mark it, some as `key=value`, separated by spaces.
    pub query: String,
    /// The headers that mark it, separated by spaces.
    pub headers: String,
    pub status: u16,
}

impl Model {
    /// There are none unless it is a REST service. A deprecated action gives way to a successor on the same route.
    pub fn routes(&self) -> impl Iterator<Item = Route<'_>> {
        let is_replaced = |old: &Operation| old.deprecated && self.on_route_of(old).any(|new| !new.deprecated);
        let operations = self.operations.iter().filter(move |(_, it)| self.metadata.is_rest() && !is_replaced(it));
        operations.map(|(action, operation)| self.route(action, operation))
    }

    fn route<'m>(&'m self, action: &'m str, operation: &'m Operation) -> Route<'m> {
        let http = &operation.http;
        let (path, fixed) = http.request_uri.split_once('?').unwrap_or((&http.request_uri, ""));
        // Required members tell apart the actions that share a method and a URI.
        let has_rivals = self.on_route_of(operation).count() > 1;
        let required = |location: &str| -> Vec<&str> {
            let input = operation.input.iter().filter(|_| has_rivals).map(|input| &self.shapes[&input.shape]);
            let members = input.flat_map(|input| input.required.iter().map(|name| &input.members[name]));
            let there = members.filter(|member| member.location.as_deref() == Some(location));
            there.filter_map(|member| member.location_name.as_deref()).collect()
        };
        let query = fixed.split('&').filter(|mark| !mark.is_empty()).chain(required("querystring"));
        Route {
            action,
            method: &http.method,
            path,
            query: Vec::from_iter(query).join(" "),
            headers: required("header").join(" "),
            status: http.response_code.unwrap_or(200),
        }
    }

    /// The operations with this one's method and URI, itself included.
    fn on_route_of(&self, operation: &Operation) -> impl Iterator<Item = &Operation> {
        let http = &operation.http;
        self.operations.values().filter(|it| it.http.method == http.method && it.http.request_uri == http.request_uri)
    }
}
