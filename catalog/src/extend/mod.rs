//! A user's additions to the catalog, in the format that `docs/catalog.md` describes.

mod images;
mod instance_types;
mod parameters;
mod rds;
mod regions;
mod source;

use serde::Deserialize;
use serde_json::value::RawValue;

pub use self::source::CatalogError;
use self::source::Source;
use super::Catalog;

/// Why an entry is refused.
type Cause = String;

/// Entries stay unparsed at first, so that each one's place in the file is known.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, bound(deserialize = "'de: 'a"), expecting = "an object of lists")]
struct Document<'a> {
    regions: Vec<&'a RawValue>,
    zones: Vec<&'a RawValue>,
    instance_types: Vec<&'a RawValue>,
    images: Vec<&'a RawValue>,
    ssm_parameters: Vec<&'a RawValue>,
    db_versions: Vec<&'a RawValue>,
    db_classes: Vec<&'a RawValue>,
    db_parameters: Vec<&'a RawValue>,
}

impl Catalog {
    /// Adds what a catalog file holds. A file that is refused changes nothing.
    pub fn extend(&mut self, json: &str) -> Result<(), CatalogError> {
        let (source, mut draft) = (Source(json), self.clone());
        for object in source.objects()? {
            let document: Document = source.parse(object)?;
            source.each(&document.regions, |entry| draft.add_region(entry))?;
            source.each(&document.zones, |entry| draft.add_zone(entry))?;
            source.each(&document.instance_types, |entry| draft.add_instance_type(entry))?;
            source.each(&document.images, |entry| draft.add_image(entry))?;
            source.each(&document.ssm_parameters, |entry| draft.add_parameter(entry))?;
            source.each(&document.db_versions, |entry| draft.add_db_version(entry))?;
            source.each(&document.db_classes, |entry| draft.add_db_class(entry))?;
            source.each(&document.db_parameters, |entry| draft.add_db_parameter(entry))?;
        }
        *self = draft;
        Ok(())
    }

    /// Adds to every region the images of a file written for moto's `MOTO_AMIS_PATH`.
    pub fn extend_with_moto_images(&mut self, json: &str) -> Result<(), CatalogError> {
        let (source, mut draft) = (Source(json), self.clone());
        source.each(&source.objects()?, |entry| draft.add_moto_image(entry))?;
        *self = draft;
        Ok(())
    }

    fn require_regions(&self, names: &[String]) -> Result<(), Cause> {
        match names.iter().find(|name| !self.has_region(name)) {
            Some(name) => Err(format!("unknown region `{name}`: add it under `regions` first")),
            None => Ok(()),
        }
    }
}

/// Names end up in ARNs and host names, so they keep to the characters that AWS uses in them.
fn require_name(what: &str, name: &str) -> Result<(), Cause> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '.' | '_');
    if name.is_empty() || !name.chars().all(allowed) {
        return Err(format!("`{name}` is no {what}: use lower-case letters, digits, `-`, `_` and `.`"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    pub fn extended(json: &str) -> Catalog {
        let mut catalog = Catalog::default();
        catalog.extend(json).unwrap();
        catalog
    }

    pub fn refusal(json: &str) -> String {
        Catalog::default().extend(json).unwrap_err().to_string()
    }

    #[test]
    fn takes_objects_in_a_row_or_in_an_array() {
        let (a, b) = (r#"{"regions": [{"name": "xx-a-1"}]}"#, r#"{"regions": [{"name": "xx-b-1"}]}"#);
        assert_eq!(extended(&format!("{a}\r\n{b}\r\n")).regions().len(), 41);
        assert_eq!(extended(&format!("[{a}, {b}]")).regions().len(), 41);
        assert_eq!(extended("").regions().len(), 39);
    }

    #[test]
    fn takes_the_example_of_the_manual() {
        let manual = include_str!("../../../docs/catalog.md");
        let example = manual.split("```").find_map(|block| block.strip_prefix("json")).unwrap();
        assert!(extended(example).region("us-west-2").unwrap().zone("us-west-2-lax-1a").is_some());
    }

    #[test]
    fn a_refusal_gives_line_and_cause() {
        assert!(refusal("{}\n{\n\"region\": []}").starts_with("line 3: unknown field `region`, expected one of"));
        assert!(refusal("{\"images\": [\n{\"name\": \"a\",\n\"architecture\": \"z80\"}]}").starts_with("line 3: "));
        assert!(refusal("{\"regions\": [\n\n{\"name\": \"A\"}]}").starts_with("line 3: `A` is no region name"));
        assert_eq!(refusal("{}\n{\"regions\": ["), "line 2: EOF while parsing a list");
        assert_eq!(refusal("[[]]"), "line 1: expected an object");
    }

    #[test]
    fn a_refused_file_changes_nothing() {
        let mut catalog = Catalog::default();
        catalog.extend(r#"{"regions": [{"name": "xx-a-1"}], "images": [{}]}"#).unwrap_err();
        assert_eq!(catalog.region("xx-a-1"), None);
    }
}
