//! The region of a provider that names none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use configparser::ini::Ini;
use mocklord_terraform::environment::Environment;

use crate::Settings;

/// What the user has said of regions, anywhere but in the stack.
#[derive(Debug, Clone, Default)]
pub struct Regions {
    /// From the settings, the state or the environment.
    chosen: Option<String>,
    by_profile: BTreeMap<String, String>,
    usual_profile: String,
}

impl Regions {
    /// Of the user's AWS configuration, only the regions are kept.
    pub fn of(settings: &Settings, environment: &Environment) -> Self {
        let deployed = settings.state.as_ref().and_then(|state| state.home.region.as_deref());
        let inherited = environment.text("AWS_REGION").or(environment.text("AWS_DEFAULT_REGION"));
        let usual_file = || Some(Path::new(environment.get("HOME")?).join(".aws/config"));
        let file = environment.get("AWS_CONFIG_FILE").map(PathBuf::from).or_else(usual_file);
        let sections = file.and_then(|file| Ini::new_cs().load(file).ok()).unwrap_or_default();
        let by_profile = sections.into_iter().filter_map(|(section, mut values)| {
            Some((section.trim_start_matches("profile ").trim().to_owned(), values.remove("region")??))
        });
        Self {
            chosen: settings.region.as_deref().or(deployed).or(inherited).map(str::to_owned),
            by_profile: by_profile.collect(),
            usual_profile: environment.text("AWS_PROFILE").unwrap_or("default").into(),
        }
    }

    pub fn for_profile(&self, profile: Option<&str>) -> Option<&str> {
        self.chosen.as_ref().or(self.by_profile.get(profile.unwrap_or(&self.usual_profile))).map(String::as_str)
    }
}

/// The `eu-west-1` of `eu-west-1a`.
pub fn of_zone(zone: &str) -> Option<&str> {
    zone.strip_suffix(|letter: char| letter.is_ascii_lowercase()).filter(|region| is_one(region))
}

/// Whether a name has the form of a region's.
pub fn is_one(name: &str) -> bool {
    let parts: Vec<&str> = name.split('-').collect();
    let Some((number, words)) = parts.split_last() else { return false };
    let is_word = |word: &&str| word.len() >= 2 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    matches!(words, [country, _, ..] if country.len() == 2) && words.iter().all(is_word) && number.parse::<u8>().is_ok()
}
