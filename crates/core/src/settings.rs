//! Changing the settings that a request names.

/// Changes a setting if the request names it.
pub fn set<T>(setting: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *setting = value;
    }
}

/// Like [`set`], for a setting that may be absent.
pub fn set_some<T>(setting: &mut Option<T>, value: Option<T>) {
    set(setting, value.map(Some));
}

/// Calls [`set_some`] for each member that the settings and the request have by the same name.
#[macro_export]
macro_rules! set_given {
    ($settings:expr, $input:ident: $($member:ident)+) => {
        $($crate::settings::set_some(&mut $settings.$member, $input.$member);)+
    };
}
