//! The names of things in a configuration.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A resource, variable, local value or the like, in all of its instances.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Address {
    /// The names of the module calls that lead to it, joined by dots.
    pub module: String,
    /// What its own module calls it, such as `aws_vpc.main` or `var.name`.
    pub name: String,
}

impl Address {
    pub fn new(module: &str, name: impl Into<String>) -> Self {
        Self { module: module.into(), name: name.into() }
    }

    /// Of an instance such as `module.a["x"].aws_vpc.main[0]`.
    pub fn of_instance(instance: &str) -> Self {
        let plain = without_keys(instance);
        let mut modules = Vec::new();
        let mut rest = &*plain;
        while let Some((module, inner)) = rest.strip_prefix("module.").and_then(|rest| rest.split_once('.')) {
            modules.push(module);
            rest = inner;
        }
        Self::new(&modules.join("."), rest)
    }

    pub fn is_data_source(&self) -> bool {
        self.name.starts_with("data.") || self.name.starts_with("ephemeral.")
    }

    /// Of a resource.
    pub fn type_name(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    /// Of a resource or a data source.
    pub fn type_in_any_mode(&self) -> &str {
        self.name.split('.').nth(self.is_data_source().into()).unwrap_or_default()
    }

    /// The block that calls a module, unless that is the root module.
    pub fn call_of(module: &str) -> Option<Self> {
        let (parent, call) = module.rsplit_once('.').unwrap_or(("", module));
        (!call.is_empty()).then(|| Self::new(parent, format!("module.{call}")))
    }

    /// One of its arguments.
    #[must_use]
    pub fn argument(&self, name: &str) -> Self {
        Self::new(&self.module, format!("{}.{name}", self.name))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.module.split_terminator('.').try_for_each(|module| write!(f, "module.{module}."))?;
        f.write_str(&self.name)
    }
}

/// The module that a call in another leads to.
pub fn child_module(parent: &str, call: &str) -> String {
    if parent.is_empty() { call.into() } else { format!("{parent}.{call}") }
}

fn without_keys(instance: &str) -> String {
    let mut plain = String::new();
    let mut characters = instance.chars();
    while let Some(character) = characters.next() {
        if character != '[' {
            plain.push(character);
            continue;
        }
        let mut is_quoted = false;
        while let Some(inner) = characters.next().filter(|&inner| is_quoted || inner != ']') {
            is_quoted ^= inner == '"';
            if inner == '\\' {
                characters.next();
            }
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn keys_are_left_out_whatever_they_hold() {
        let address = Address::of_instance(r#"module.a["x].\"y"].module.b[0].data.aws_vpc.main["module.c"]"#);
        assert_eq!(address, Address::new("a.b", "data.aws_vpc.main"));
        assert_eq!(address.to_string(), "module.a.module.b.data.aws_vpc.main");
    }
}
