//! The routes of all of AWS's REST services, which give a name to the actions that Mocklord lacks.

use mocklord_wire::protocol::rest::{Route, Target};

use super::table::{Row, table};

table!(ROUTES = "routes.tsv");

/// The action that a request stands for, among those of the services that have this name in a credential scope.
pub fn rest_action(signing_name: &str, target: &Target) -> Option<&'static str> {
    let routes = ROUTES.rows_starting(&[signing_name], target.method).map(read);
    target.best(routes).map(|found| found.route.action)
}

fn read(mut row: Row) -> Route {
    Route { method: row.text(), path: row.text(), query: row.text(), headers: row.text(), action: row.text() }
}
