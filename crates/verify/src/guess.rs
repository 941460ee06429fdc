//! Makes up a plausible value from a name and a type.

use std::collections::BTreeMap;

use mocklord_core::assume::PUBLIC_KEY;
use mocklord_core::ids::Entropy;
use mocklord_core::scope::Scope;
use mocklord_terraform::hcl::{Block, Expression, Form};
use serde_json::{Value as Json, json};

use crate::stack::configuration::Module;
use crate::stack::region;

/// How many items a list gets, which is enough for whatever needs two zones.
const ITEMS: usize = 3;

/// The first row whose words are all in a name gives its value. `{n}` counts the values made from that row, `{zone}` is a
/// zone by that count, and `{id}` is the digits of an ID.
const BY_NAME: &[(&str, &str)] = &[
    ("ipv6 cidr", "2001:db8:{n}::/56"),
    ("subnet cidr", "10.0.{n}.0/24"),
    ("public cidr", "10.0.10{n}.0/24"),
    ("private cidr", "10.0.11{n}.0/24"),
    ("database cidr", "10.0.12{n}.0/24"),
    ("db cidr", "10.0.12{n}.0/24"),
    ("allowed", "203.0.113.{n}/32"),
    ("whitelist", "203.0.113.{n}/32"),
    ("ingress cidr", "203.0.113.{n}/32"),
    ("ssh cidr", "203.0.113.{n}/32"),
    ("cidr", "10.{n}.0.0/16"),
    ("role arn", "arn:aws:iam::123456789012:role/guessed{n}"),
    ("policy arn", "arn:aws:iam::aws:policy/ReadOnlyAccess"),
    ("boundary", "arn:aws:iam::aws:policy/ReadOnlyAccess"),
    ("kms", "arn:aws:kms:{region}:123456789012:key/00000000-0000-4000-8000-00000000000{n}"),
    ("certificate", "arn:aws:acm:{region}:123456789012:certificate/00000000-0000-4000-8000-00000000000{n}"),
    ("topic arn", "arn:aws:sns:{region}:123456789012:guessed{n}"),
    ("bucket arn", "arn:aws:s3:::guessed{n}"),
    ("secret arn", "arn:aws:secretsmanager:{region}:123456789012:secret:guessed{n}-AbCdEf"),
    ("arn", "arn:aws:guessed:{region}:123456789012:guessed/guessed{n}"),
    ("enable", "false"),
    ("enabled", "false"),
    ("create", "false"),
    ("memory", "512"),
    ("cpu", "256"),
    ("record type", "CNAME"),
    ("count", "2"),
    ("port", "443"),
    ("region", "{region}"),
    ("availability zone", "{zone}"),
    ("az", "{zone}"),
    ("zone id", "Z0GUESSED{n}"),
    ("account id", "123456789012"),
    ("account", "123456789012"),
    ("user name", "guessed"),
    ("username", "guessed"),
    ("domain", "guessed.example.com"),
    ("zone name", "guessed.example.com"),
    ("name", "guessed{n}"),
    ("prefix", "guessed{n}"),
    ("tag", "guessed{n}"),
    ("zone", "{zone}"),
    ("ami", "ami-{id}"),
    ("image id", "ami-{id}"),
    ("security group", "sg-{id}"),
    ("sg", "sg-{id}"),
    ("subnet group", "guessed{n}"),
    ("subnet", "subnet-{id}"),
    ("route table", "rtb-{id}"),
    ("internet gateway", "igw-{id}"),
    ("igw", "igw-{id}"),
    ("transit gateway", "tgw-{id}"),
    ("tgw", "tgw-{id}"),
    ("allocation id", "eipalloc-{id}"),
    ("endpoint id", "vpce-{id}"),
    ("vpc", "vpc-{id}"),
    ("instance class", "db.t3.medium"),
    ("db instance type", "db.t3.medium"),
    ("db class", "db.t3.medium"),
    ("instance type", "t3.medium"),
    ("instance size", "t3.medium"),
    ("engine version", "8.4"),
    ("engine", "mysql"),
    ("volume type", "gp3"),
    ("storage type", "gp3"),
    ("storage", "20"),
    ("volume size", "30"),
    ("disk", "30"),
    ("max", "3"),
    ("min", "1"),
    ("capacity", "1"),
    ("size", "2"),
    ("num", "2"),
    ("number", "2"),
    ("day", "7"),
    ("retention", "7"),
    ("timeout", "30"),
    ("path", "/guessed{n}"),
    ("public key", PUBLIC_KEY),
    ("password", "Guessed-Password-1"),
    ("email", "guessed@example.com"),
    ("url", "https://guessed.example.com"),
    ("host", "guessed.example.com"),
    ("endpoint", "guessed.example.com"),
    ("ip", "203.0.113.{n}"),
    (
        "policy",
        "{\"Version\":\"2012-10-17\",\"Statement\":[{\"Effect\":\"Deny\",\"Action\":\"*\",\"Resource\":\"*\"}]}",
    ),
    ("json", "{}"),
    ("protocol", "tcp"),
    ("version", "1"),
];
const OTHERWISE: &str = "guessed{n}";

pub struct Guesser {
    pub region: String,
    /// How many values each pattern has given.
    counts: BTreeMap<&'static str, usize>,
}

impl Guesser {
    /// Its region is the one that the root module's provider, or one of its zones, names.
    pub fn new(root: &Module, usual_region: Option<&str>) -> Self {
        let of_providers = root.blocks("provider").filter_map(|(_, provider)| provider.body.value("region"));
        let named = of_providers.filter_map(|value| value.as_text().or_else(|| default_of(root, value))).next();
        let texts = root.attributes().flat_map(|attribute| attribute.value.walk()).filter_map(Expression::as_text);
        let region = named.or(usual_region).or(texts.filter_map(region::of_zone).next());
        Self::in_region(region.unwrap_or(Scope::DEFAULT_REGION))
    }

    pub fn in_region(region: &str) -> Self {
        Self { region: region.into(), counts: BTreeMap::new() }
    }

    /// `uses` are the arguments that the variable is given to.
    pub fn variable(&mut self, variable: &Block, uses: &[&str]) -> Json {
        // `private_subnets` may hold IDs or blocks, and only with the argument `cidr_block` is it clear which.
        let with_uses: Vec<String> = uses.iter().map(|argument| format!("{}_{argument}", variable.label(0))).collect();
        let names: Vec<&str> = with_uses.iter().map(String::as_str).chain([variable.label(0)]).collect();
        let allowed = variable.body.blocks("validation").find_map(|rule| first_allowed(rule.body.value("condition")?));
        match variable.body.value("type") {
            Some(constraint) => {
                allowed.filter(|_| constraint.as_name().is_some()).unwrap_or_else(|| self.typed(&names, constraint))
            }
            None => allowed.unwrap_or_else(|| self.untyped(&names)),
        }
    }

    /// A list if a name is in the plural, and otherwise text, which Terraform converts to a number or a truth value.
    pub fn untyped(&mut self, names: &[&str]) -> Json {
        const LISTS: &[&str] =
            &["ids", "arns", "names", "azs", "zones", "cidrs", "blocks", "subnets", "groups", "ips", "list"];
        let ends_with =
            |endings: &[&str]| names.iter().any(|name| words(name).last().is_some_and(|it| endings.contains(&&**it)));
        if ends_with(&["tags", "labels", "map"]) {
            json!({})
        } else if ends_with(LISTS) {
            (0..ITEMS).map(|_| self.text(names)).collect()
        } else {
            self.text(names).into()
        }
    }

    /// A value that has each of these paths in it.
    pub fn with_members(&mut self, name: &str, paths: &[&[String]]) -> Json {
        let mut members: BTreeMap<&String, Vec<&[String]>> = BTreeMap::new();
        paths
            .iter()
            .filter_map(|path| path.split_first())
            .for_each(|(first, rest)| members.entry(first).or_default().push(rest));
        if members.is_empty() {
            return self.untyped(&[name]);
        }
        members.into_iter().map(|(member, paths)| (member, self.with_members(member, &paths))).collect()
    }

    /// By the first of the names that says anything.
    pub fn text(&mut self, names: &[&str]) -> String {
        let pattern = names.iter().find_map(|name| pattern_for(name)).unwrap_or(OTHERWISE);
        let count = self.counts.entry(pattern).or_default();
        let zone = format!("{}{}", self.region, zone_letter(&self.region, *count));
        let digits = Entropy::keyed(&[names.concat().as_bytes(), &count.to_le_bytes()]).hex(17);
        let text = pattern.replace("{n}", &count.to_string()).replace("{id}", &digits);
        *count += 1;
        text.replace("{region}", &self.region).replace("{zone}", &zone)
    }

    fn typed(&mut self, names: &[&str], constraint: &Expression) -> Json {
        let (kind, arguments) = match &constraint.form {
            Form::Call { function, arguments } => (&**function, &arguments[..]),
            _ => (constraint.as_name().unwrap_or("any"), &[][..]),
        };
        let item = |guesser: &mut Self| match arguments.first() {
            Some(item) if item.as_name() != Some("any") => guesser.typed(names, item),
            _ => guesser.text(names).into(),
        };
        let holds_objects = arguments.first().is_some_and(|item| matches!(item.form, Form::Call { .. }));
        match (kind, arguments.first().map(|first| &first.form)) {
            ("string", _) => self.text(names).into(),
            ("number", _) => self.text(names).parse::<i64>().unwrap_or(1).into(),
            ("bool", _) => false.into(),
            ("list" | "set", _) => (0..if holds_objects { 1 } else { ITEMS }).map(|_| item(self)).collect(),
            ("map", _) if names.iter().any(|name| name.ends_with("tags")) => json!({}),
            ("map", _) => json!({"guessed": item(self)}),
            ("tuple", Some(Form::List(items))) => items.iter().map(|item| self.typed(names, item)).collect(),
            ("object", Some(Form::Object(members))) => {
                let is_optional =
                    |it: &Expression| matches!(&it.form, Form::Call { function, .. } if function == "optional");
                let required = members.iter().filter(|(_, constraint)| !is_optional(constraint));
                let member = |(key, constraint): &(Expression, Expression)| {
                    let name = key.as_name()?;
                    Some((name.to_owned(), self.typed(&[&format!("{}_{name}", names[0]), name], constraint)))
                };
                required.filter_map(member).collect()
            }
            _ => self.untyped(names),
        }
    }
}

/// The default of the variable that an expression names.
fn default_of<'a>(root: &'a Module, value: &Expression) -> Option<&'a str> {
    let Form::Reference { path, .. } = &value.form else { return None };
    root.declarations(&path.join(".")).find_map(|(_, variable)| variable.body.text("default"))
}

/// The first value of `contains([…], var.x)`.
fn first_allowed(condition: &Expression) -> Option<Json> {
    condition.walk().into_iter().find_map(|expression| match &expression.form {
        Form::Call { function, arguments } if function == "contains" => arguments.first()?.to_json()?.get(0).cloned(),
        _ => None,
    })
}

fn pattern_for(name: &str) -> Option<&'static str> {
    let words = words(name);
    let has = |wanted: &str| words.iter().any(|word| word == wanted || word.strip_suffix('s') == Some(wanted));
    BY_NAME.iter().find(|(wanted, _)| wanted.split(' ').all(has)).map(|(_, pattern)| *pattern)
}

/// The words of a name or a sentence in lower case: `db_name` and `DBName` both have `db` and `name`.
pub fn words(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let mut spaced = String::new();
    for (index, character) in characters.iter().enumerate() {
        let follows_lower = index > 0 && characters[index - 1].is_lowercase();
        let precedes_lower = characters.get(index + 1).is_some_and(|next| next.is_lowercase());
        spaced.extend((character.is_uppercase() && (follows_lower || precedes_lower)).then_some(' '));
        spaced.extend(character.to_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The letter of one of a region's first zones.
pub fn zone_letter(region: &str, index: usize) -> char {
    let letters: &[char] = match region {
        "ap-northeast-1" => &['a', 'c', 'd'],
        "ca-central-1" => &['a', 'b', 'd'],
        "us-west-1" => &['a', 'b'],
        _ => &['a', 'b', 'c'],
    };
    letters[index % letters.len()]
}

/// Whether a message that holds this text can be taken to be about it. A short word or a number could be anything.
pub fn is_distinctive(text: &str) -> bool {
    text.len() >= 6 && text.parse::<u64>().is_err()
}

pub fn distinctive_texts(value: &Json) -> Vec<String> {
    match value {
        Json::String(text) if is_distinctive(text) => vec![text.clone()],
        Json::Array(items) => items.iter().flat_map(distinctive_texts).collect(),
        Json::Object(members) => members.values().flat_map(distinctive_texts).collect(),
        _ => Vec::new(),
    }
}

/// Whether an example's value is one for its reader to replace.
pub fn is_placeholder(value: &Json) -> bool {
    const SIGNS: &[&str] = &["<", "xxx", "x.x", "your", "change", "replace", "todo", "..."];
    match value {
        Json::String(text) => text.is_empty() || SIGNS.iter().any(|sign| text.to_lowercase().contains(sign)),
        Json::Array(items) => items.iter().any(is_placeholder),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use mocklord_terraform::hcl::{File, Syntax};

    use super::*;

    fn guess(variable: &str, uses: &[&str]) -> Json {
        let file = File::parse(variable.into(), Syntax::Native).unwrap();
        Guesser::in_region("ap-northeast-1").variable(&file.body.blocks[0], uses)
    }

    #[test]
    fn a_value_fits_its_type_and_its_name() {
        assert_eq!(guess("variable azs {}", &[]), json!(["ap-northeast-1a", "ap-northeast-1c", "ap-northeast-1d"]));
        assert_eq!(guess("variable flavour {}", &["instance_class"]), "db.t3.medium");
        assert_eq!(guess("variable vpc_name { type = string }", &[]), "guessed0");
        assert_eq!(
            guess(
                "variable vpc { type = object({ cidr = string, port = number, tags = optional(map(string)) }) }",
                &[]
            ),
            json!({"cidr": "10.0.0.0/16", "port": 443})
        );
    }

    #[test]
    fn a_validation_gives_a_value_that_it_allows() {
        assert_eq!(
            guess("variable stage {\n validation { condition = contains([\"dev\"], var.stage) }\n}", &[]),
            "dev"
        );
    }

    #[test]
    fn names_split_into_words_in_any_style() {
        assert_eq!(
            words("DBInstanceClass=db.t9, master_user"),
            ["db", "instance", "class", "db", "t9", "master", "user"]
        );
    }
}
