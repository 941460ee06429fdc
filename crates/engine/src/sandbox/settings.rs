//! How a sandbox is set up.

use std::path::PathBuf;
use std::sync::Arc;

use mocklord_core::scope::AccountId;

use crate::conditions::Conditions;
use crate::policies::Policies;
use crate::recording::Existing;

#[derive(Debug, Clone)]
pub struct Settings {
    /// What the log calls it, if a server has several.
    pub name: Option<String>,
    pub seed: Option<u64>,
    pub is_lenient: bool,
    pub skipped_rules: Vec<String>,
    pub quotas: Vec<(String, usize)>,
    pub catalogs: Vec<PathBuf>,
    /// The text of one more catalog.
    pub inline_catalog: Option<String>,
    /// A file of images in moto's format.
    pub moto_images: Option<PathBuf>,
    pub policies: Option<Arc<Policies>>,
    /// Whether calls are held to the policies of the role or the user that signs them.
    pub enforces_iam: bool,
    /// The files of the organization's control policies, which count where IAM is enforced.
    pub control_policies: Vec<PathBuf>,
    pub account: AccountId,
    /// Whether the account only stands in for the user's real one, which their policies may name.
    pub is_account_unnamed: bool,
    pub recording: Option<PathBuf>,
    pub existing: Existing,
    pub is_recording: bool,
    /// In bytes, if not the usual one.
    pub recording_limit: Option<u64>,
    pub replay: Option<PathBuf>,
    /// The text of a recording to start from, if there is no file to `replay`.
    pub inline_replay: Option<String>,
    /// The seed of the order in which changing calls are let through, if they are held back.
    pub schedule: Option<u64>,
    pub conditions: Conditions,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            name: None,
            seed: None,
            is_lenient: false,
            skipped_rules: Vec::new(),
            quotas: Vec::new(),
            catalogs: Vec::new(),
            inline_catalog: None,
            moto_images: None,
            policies: None,
            enforces_iam: false,
            control_policies: Vec::new(),
            account: AccountId::default(),
            is_account_unnamed: false,
            recording: None,
            existing: Existing::Refuse,
            is_recording: true,
            recording_limit: None,
            replay: None,
            inline_replay: None,
            schedule: None,
            conditions: Conditions::default(),
        }
    }
}
