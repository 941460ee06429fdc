//! Follows a value forwards, through local values and modules, to the members that are read and the arguments that they reach.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use mocklord_catalog::samples;
use mocklord_terraform::hcl::{Expression, Form};
use serde_json::{Map, Value as Json};

use crate::configuration::{Address, Argument, Configuration, Site, child_module};
use crate::text::{scalar, words};

/// The functions whose result is their first argument, or a part of it.
const PASSING_FIRST: &[&str] = &[
    "compact",
    "distinct",
    "element",
    "flatten",
    "lookup",
    "lower",
    "nonsensitive",
    "one",
    "sensitive",
    "slice",
    "sort",
    "tolist",
    "tomap",
    "tonumber",
    "toset",
    "tostring",
    "trimspace",
    "values",
];
/// Those whose result may be any of their arguments.
const PASSING_ANY: &[&str] = &["coalesce", "coalescelist", "concat", "merge", "try"];
/// Those whose first argument is a list.
const OF_LISTS: &[&str] = &["compact", "concat", "distinct", "element", "flatten", "slice", "sort", "tolist", "toset"];
/// Names of arguments that say nothing of their values.
const VAGUE: &[&str] = &["name", "prefix", "tags"];
/// Through how many local values and modules a value is followed.
const DEEPEST: usize = 16;

/// One place where a value, or a part of it, is read.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    /// The members and keys that lead to the part.
    pub members: Vec<String>,
    /// How many items the part needs, if it is a list.
    pub items: Option<usize>,
    /// Whether the part is read by a key whose value is not known.
    pub has_unknown_key: bool,
    /// What suits the argument that it reaches, and whether that goes by more than the argument's name.
    pub sample: Option<(bool, &'static str)>,
    /// The addresses of the network beside that argument, if they are known.
    pub network: Option<String>,
    /// The resource or provider, and its argument, whose whole value it is.
    pub argument: Option<(Address, String)>,
}

pub struct Uses<'a> {
    configuration: &'a Configuration,
    /// The values of the root module's variables, as far as they are known.
    variables: &'a Map<String, Json>,
    /// For each module, the arguments that hold a reference, by its first two names.
    readers: RefCell<HashMap<String, Rc<Readers<'a>>>>,
}

type Readers<'a> = HashMap<&'a [String], Vec<Reader<'a>>>;

struct Reader<'a> {
    block: Address,
    argument: Argument<'a>,
    reference: &'a Expression,
}

/// A part of the followed value, and what the stack calls it at some point.
struct Trail {
    members: Vec<String>,
    name: Vec<String>,
    module: String,
    /// The only block in which that name means it.
    block: Option<Address>,
    depth: usize,
    /// Whether it has come here by references alone.
    is_unchanged: bool,
}

impl<'a> Uses<'a> {
    pub fn new(configuration: &'a Configuration, variables: &'a Map<String, Json>) -> Self {
        Self { configuration, variables, readers: RefCell::default() }
    }

    /// Of the very argument at a site.
    pub fn at(site: &Site) -> Vec<Use> {
        let inner = site.blocks[1..].iter().filter(|block| block.kind != "content");
        let names = inner.map(|block| if block.kind == "dynamic" { block.label(0) } else { &block.kind });
        let path = Vec::from_iter(names.chain(site.attribute.map(|attribute| &*attribute.name)));
        vec![Use { sample: sample(site.blocks[0].label(0), &path, |_| None), ..Use::default() }]
    }

    /// Of a variable, a local value or a remote state's output. The most telling come first.
    pub fn of(&self, value: &Address) -> Vec<Use> {
        let name = value.name.split('.').map(str::to_owned).collect();
        let module = value.module.clone();
        let mut trails = vec![Trail { members: Vec::new(), name, module, block: None, depth: 0, is_unchanged: true }];
        let mut seen = BTreeSet::new();
        let mut uses = Vec::new();
        while let Some(trail) = trails.pop() {
            let key = (trail.members.clone(), trail.name.clone(), trail.module.clone(), trail.block.clone());
            if trail.depth > DEEPEST || !seen.insert(key) {
                continue;
            }
            let readers = self.readers(&trail.module);
            let readers = trail.name.get(..2).and_then(|name| readers.get(name)).into_iter().flatten();
            for reader in readers.filter(|it| trail.block.as_ref().is_none_or(|block| *block == it.block)) {
                uses.extend(self.follow(&trail, reader, &mut trails));
            }
        }
        uses.sort_by_key(|it| it.sample.is_none_or(|(is_exact, _)| !is_exact));
        uses
    }

    /// The value of an expression, if it is a literal, or a variable or local value that is known.
    pub fn constant(&self, module: &str, expression: &Expression) -> Option<Json> {
        self.constant_within(module, expression, DEEPEST)
    }

    fn follow(&self, trail: &Trail, reader: &Reader, trails: &mut Vec<Trail>) -> Option<Use> {
        let Reader { block, argument, reference } = reader;
        let Form::Reference { path, indexes } = &reference.form else { return None };
        path.iter().zip(&trail.name).all(|(one, other)| one == other).then_some(())?;
        let mut members = [&trail.members[..], path.get(trail.name.len()..).unwrap_or_default()].concat();
        // What is read may hold the value as one of its members.
        let around = trail.name.get(path.len()..).unwrap_or_default();
        let route = route(argument.value, reference);
        let call = route.iter().rev().nth(1).and_then(|it| as_call(it));
        let looked_up =
            call.filter(|(function, it)| *function == "lookup" && it.len() == 2 && std::ptr::eq(&it[0], *reference));
        let keys = indexes.iter().chain(looked_up.map(|(_, arguments)| &arguments[1]));
        let keys = Vec::from_iter(keys.map(|key| self.constant(&block.module, key)));
        members.extend(keys.iter().flatten().filter_map(Json::as_str).map(str::to_owned));

        let is_in_list =
            call.is_some_and(|(function, it)| OF_LISTS.contains(&function) && std::ptr::eq(&it[0], *reference));
        let is_counted = indexes.iter().any(|index| index.references().any(|path| path[0] == "count"));
        let index = keys.iter().flatten().filter_map(Json::as_u64).max().and_then(|it| usize::try_from(it).ok());
        let items = index.map(|index| index.saturating_add(1)).or((is_in_list || is_counted).then_some(1));
        let mut found = Use {
            members: members.clone(),
            items,
            has_unknown_key: keys.contains(&None) && !is_counted,
            ..Use::default()
        };
        if call.is_some_and(|(function, it)| function.starts_with("cidr") && std::ptr::eq(&it[0], *reference)) {
            found.sample = Some((true, samples::NETWORK_BLOCK));
        }
        if !around.is_empty() {
            found = Use::default();
        }
        if !route.windows(2).all(|pair| passes_on(pair[0], pair[1])) {
            return Some(found);
        }
        let is_unchanged = trail.is_unchanged && route.len() == 1 && indexes.is_empty() && members.is_empty();
        let mut go_on = |start: &[&str], within: &[&str], module: &str, block: Option<&Address>| {
            let name = start.iter().chain(within).map(|&name| name.to_owned()).chain(around.iter().cloned()).collect();
            trails.push(Trail {
                members: members.clone(),
                name,
                module: module.into(),
                block: block.cloned(),
                depth: trail.depth + 1,
                is_unchanged: is_unchanged && block.is_none(),
            });
        };
        let names = Vec::from_iter(block.name.split('.'));
        match (&names[..], &argument.path[..]) {
            (_, [.., iterator]) if argument.is_loop => go_on(&[iterator, "value"], &[], &block.module, Some(block)),
            (["local", _], within) => go_on(&names, within, &block.module, None),
            (_, ["for_each", within @ ..]) => {
                go_on(&["each", "value"], within.get(1..).unwrap_or_default(), &block.module, Some(block));
                if is_in_list {
                    go_on(&["each", "key"], &[], &block.module, Some(block));
                }
            }
            (["module", call], within) => go_on(&["var"], within, &child_module(&block.module, call), None),
            (["data", type_name, _] | [type_name, _], _) if around.is_empty() && *type_name != "output" => {
                found.sample = found.sample.or_else(|| self.sample(block, type_name, argument));
                found.network = self.network(&block.module);
                if let (true, [name]) = (is_unchanged, &argument.path[..]) {
                    found.argument = Some((block.clone(), (*name).to_owned()));
                }
            }
            _ => {}
        }
        Some(found)
    }

    fn sample(&self, block: &Address, type_name: &str, argument: &Argument) -> Option<(bool, &'static str)> {
        let arguments = self.configuration.arguments(block);
        // A filter says in its `name` what its `values` are.
        if let [filter, "values"] = argument.path[..] {
            let names = arguments.iter().filter(|it| it.path == [filter, "name"]);
            let name = names.min_by_key(|it| it.value.span.start.abs_diff(argument.value.span.start))?;
            return sample("", &[name.value.as_text()?], |_| None);
        }
        let value_of = |name: &str| {
            let other = arguments.iter().find(|it| it.path == [name])?;
            scalar(&self.constant(&block.module, other.value)?)
        };
        sample(type_name, &argument.path, value_of)
    }

    /// The addresses of a network in this module, or else in any.
    fn network(&self, module: &str) -> Option<String> {
        let (type_name, argument) = samples::NETWORK;
        let mut networks =
            Vec::from_iter(self.configuration.blocks("resource").filter(|it| it.2.label(0) == type_name));
        networks.sort_by_key(|(address, ..)| address.module != module);
        networks
            .iter()
            .find_map(|(address, _, block)| scalar(&self.constant(&address.module, block.body.value(argument)?)?))
    }

    fn constant_within(&self, module: &str, expression: &Expression, depth: usize) -> Option<Json> {
        let depth = depth.checked_sub(1)?;
        let written = |address: &Address, name: &str| {
            let blocks = self.configuration.declarations(address);
            self.constant_within(&address.module, blocks.iter().rev().find_map(|(_, it)| it.body.value(name))?, depth)
        };
        let path = match &expression.form {
            Form::Reference { path, indexes } if indexes.is_empty() => path,
            Form::Template(parts) => {
                let texts = parts.iter().map(|part| scalar(&self.constant_within(module, part, depth)?));
                return texts.collect::<Option<String>>().map(Json::from);
            }
            // Of a choice, what is not null is the more telling.
            Form::Compound(operands) => {
                return operands
                    .iter()
                    .rev()
                    .take(2)
                    .find_map(|it| self.constant_within(module, it, depth).filter(|it| !it.is_null()));
            }
            _ => return expression.to_json(),
        };
        let own = Address::new(module, path.get(..2)?.join("."));
        let whole = match (&*path[0], Address::call_of(module)) {
            ("terraform", _) => "default".into(),
            ("local", _) => written(&own, &path[1])?,
            ("var", None) => self.variables.get(&path[1]).cloned().or_else(|| written(&own, "default"))?,
            ("var", Some(call)) => {
                let is_given =
                    self.configuration.declarations(&call).iter().any(|it| it.1.body.value(&path[1]).is_some());
                if is_given { written(&call, &path[1])? } else { written(&own, "default")? }
            }
            _ => return None,
        };
        path[2..].iter().try_fold(&whole, |value, member| value.get(member)).cloned()
    }

    fn readers(&self, module: &str) -> Rc<Readers<'a>> {
        let find = || {
            let mut readers = Readers::new();
            let names = self.configuration.modules.get(module).into_iter().flat_map(|it| it.names());
            for block in names.filter(|name| !name.starts_with("var.")).map(|name| Address::new(module, name)) {
                for argument in self.configuration.arguments(&block) {
                    for reference in argument.value.walk() {
                        if let Form::Reference { path, .. } = &reference.form
                            && let Some(start) = path.get(..2)
                        {
                            let reader = Reader { block: block.clone(), argument: argument.clone(), reference };
                            readers.entry(start).or_default().push(reader);
                        }
                    }
                }
            }
            Rc::new(readers)
        };
        Rc::clone(self.readers.borrow_mut().entry(module.into()).or_insert_with(find))
    }
}

fn sample(type_name: &str, path: &[&str], value_of: impl Fn(&str) -> Option<String>) -> Option<(bool, &'static str)> {
    let exact = samples::for_argument(type_name, &path.join("."), value_of).map(|sample| (true, sample));
    let name = path.last().filter(|_| !path.iter().any(|name| name.starts_with("tag")));
    let by_name = || samples::for_name(&words(name.filter(|name| !VAGUE.contains(name))?));
    exact.or_else(|| Some((false, by_name()?)))
}

fn as_call(expression: &Expression) -> Option<(&str, &[Expression])> {
    match &expression.form {
        Form::Call { function, arguments } if !arguments.is_empty() => Some((function, arguments)),
        _ => None,
    }
}

/// The expressions from the outer one down to the inner one.
fn route<'a>(outer: &'a Expression, inner: &Expression) -> Vec<&'a Expression> {
    let holds_it = |it: &&Expression| it.walk().into_iter().any(|it| std::ptr::eq(it, inner));
    let is_around = |it: &&Expression| it.span.start <= inner.span.start && inner.span.end <= it.span.end;
    outer.walk().into_iter().filter(is_around).filter(holds_it).collect()
}

/// Whether an expression may have the value of this part of it, or of an item of that.
fn passes_on(outer: &Expression, part: &Expression) -> bool {
    let is_it = |it: &Expression| std::ptr::eq(it, part);
    match &outer.form {
        Form::List(_) => true,
        Form::Call { function, arguments } => {
            PASSING_ANY.contains(&&**function)
                || PASSING_FIRST.contains(&&**function) && arguments.first().is_some_and(is_it)
        }
        Form::Template(parts) => parts.iter().all(|it| is_it(it) || it.as_text() == Some("")),
        // Parentheses, or the two results of a choice.
        Form::Compound(operands) => operands.len() != 2 && operands.iter().rev().take(2).any(is_it),
        Form::Literal(_) | Form::Object(_) | Form::Reference { .. } => false,
    }
}
