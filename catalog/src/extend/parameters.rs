//! A user's public SSM parameters.

use serde::Deserialize;

use super::Cause;
use crate::Catalog;
use crate::public_parameters::AddedValue;

const PUBLIC: &str = "/aws/service/";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ParameterEntry {
    name: String,
    value: Option<String>,
    image: Option<String>,
}

impl Catalog {
    pub(super) fn add_parameter(&mut self, entry: ParameterEntry) -> Result<(), Cause> {
        if !entry.name.starts_with(PUBLIC) {
            return Err(format!("`{}` is no public parameter: expected a name that starts with {PUBLIC}", entry.name));
        }
        let value = match (entry.value, entry.image) {
            (Some(text), None) => AddedValue::Text(text),
            (None, Some(name)) if self.has_image_named(&name) => AddedValue::Image(name),
            (None, Some(name)) => return Err(format!("unknown image `{name}`: add it under `images` first")),
            _ => return Err("a parameter needs either a `value` or an `image`".into()),
        };
        self.parameters.insert(entry.name, value);
        Ok(())
    }

    fn has_image_named(&self, name: &str) -> bool {
        self.images.iter().any(|added| added.image.name == name)
            || self.images("us-east-1").iter().any(|image| image.name == name)
    }
}

#[cfg(test)]
mod tests {
    use crate::extend::tests::{extended, refusal};

    #[test]
    fn a_parameter_names_the_image_of_its_region() {
        let catalog = extended(
            r#"{"images": [{"name": "base"}], "ssm_parameters": [{"name": "/aws/service/x/id", "image": "base"}]}"#,
        );
        for region in ["us-east-1", "eu-west-1"] {
            let id = catalog.public_parameter(region, "/aws/service/x/id").unwrap().value;
            assert_eq!(catalog.image(region, &id).unwrap().name, "base");
        }
    }

    #[test]
    fn bad_values_are_refused() {
        assert!(refusal(r#"{"ssm_parameters": [{"name": "/mine", "value": "a"}]}"#).contains("no public parameter"));
        assert!(refusal(r#"{"ssm_parameters": [{"name": "/aws/service/x", "image": "a"}]}"#).contains("unknown image"));
        assert!(refusal(r#"{"ssm_parameters": [{"name": "/aws/service/x"}]}"#).contains("either"));
    }
}
