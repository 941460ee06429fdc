//! Lays data files into `data`, as OPA does: the contents of each at the path of its folder, whatever its name. Only
//! what a policy can read is kept, so that fixtures beside the policies do no harm.

use crate::Source;
use crate::error::{Error, Result};
use crate::tree::{Kind, Pattern, Tree};
use crate::value::{Plain, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    Yaml,
}

#[derive(Debug, Clone)]
pub struct DataFile {
    /// The folders between the one that the user has named and the file.
    pub folders: Vec<String>,
    pub format: Format,
    pub source: Source,
}

/// The paths of `data` that policies read and that rules alone do not answer.
pub struct Wanted(Vec<Vec<Option<Value>>>);

impl Wanted {
    pub fn new<'a>(patterns: impl Iterator<Item = &'a Pattern>, tree: &Tree) -> Self {
        let ends_in_rule = |pattern: &Pattern| {
            let constant: Vec<Value> = pattern.iter().map_while(Clone::clone).collect();
            (0..=constant.len()).map_while(|end| tree.find(&constant[..end])).any(|id| tree[id].kind != Kind::Branch)
        };
        Self(patterns.filter(|pattern| !ends_in_rule(pattern)).map(Vec::from).collect())
    }

    /// Whether a policy can read anything at or below this path.
    pub fn includes(&self, path: &[Value]) -> bool {
        let agrees = |(wanted, key): (&Option<Value>, &Value)| {
            wanted.as_ref().is_none_or(|wanted| Some(&*Plain(wanted).to_string()) == key.as_str())
        };
        self.0.iter().any(|pattern| pattern.iter().zip(path).all(agrees))
    }

    /// The first member of `data` that is read, and that neither a file nor a package gives.
    fn unanswered(&self, data: &Value, tree: &Tree) -> Option<&Value> {
        let mut starts = self.0.iter().filter_map(|pattern| pattern.first()?.as_ref());
        starts.find(|&start| data.get(start).is_none() && tree.find(std::slice::from_ref(start)).is_none())
    }
}

pub fn path_of(folders: &[String]) -> Vec<Value> {
    folders.iter().map(|folder| folder.as_str().into()).collect()
}

/// Of conftest's input file, which a policy may name in a message.
pub fn initial() -> Value {
    let file = Value::object([("dir", ".".into()), ("name", "plan.json".into())]);
    Value::Null.with(&["conftest".into(), "file".into()], file)
}

pub fn load(mut data: Value, files: &[DataFile], wanted: &Wanted, tree: &Tree) -> Result<Value> {
    let mut misplaced = None;
    for file in files {
        let name = &file.source.name;
        let Some(contents) = contents(file, wanted)? else { continue };
        if contents.as_object().is_none() {
            misplaced = Some(name);
            continue;
        }
        if let Some(path) = clash(&data, &contents) {
            return Err(Error::new(format_args!("{name}: data{path} is also set by another data file")));
        }
        let mut rules = tree.ids().filter(|&id| tree[id].kind != Kind::Branch);
        if let Some(id) = rules.find(|&id| contents.at(&tree[id].path.keys).is_some()) {
            return Err(Error::new(format_args!("{name}: {} is also a rule", tree[id].path)));
        }
        data = data.merged(&contents);
    }
    if let Some((name, key)) = misplaced.zip(wanted.unanswered(&data, tree)) {
        let rule = "a data file outside any subfolder must hold an object";
        return Err(Error::new(format_args!("{name}: {rule}, and nothing else sets data[{key}]")));
    }
    Ok(data)
}

/// What is wanted of a file, as a whole `data`. None if it is empty.
fn contents(DataFile { folders, format, source }: &DataFile, wanted: &Wanted) -> Result<Option<Value>> {
    let parse = match format {
        Format::Json => Value::from_json,
        Format::Yaml => Value::from_yaml,
    };
    let path = path_of(folders);
    let contents = match parse(&source.text).map_err(|error| Error::new(format_args!("{}: {error}", source.name)))? {
        Value::Null => return Ok(None),
        Value::Object(members) => {
            let is_wanted = |key: &Value| wanted.includes(&[&path[..], std::slice::from_ref(key)].concat());
            Value::object(members.iter().filter(|(key, _)| is_wanted(key)).cloned())
        }
        other => other,
    };
    Ok(Some(Value::Null.with(&path, contents)))
}

/// Where both have a value and those differ, as in `.a.b`.
fn clash(ours: &Value, theirs: &Value) -> Option<String> {
    let (Value::Object(_), Value::Object(members)) = (ours, theirs) else { return (ours != theirs).then(String::new) };
    members.iter().find_map(|(key, value)| Some(format!(".{}{}", key.as_str()?, clash(ours.get(key)?, value)?)))
}
