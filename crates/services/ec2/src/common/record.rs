//! Helps a record to implement [`Resource`](mocklord_core::store::Resource).

use std::time::Duration;

use mocklord_core::store::Ownership;

/// For how long AWS still lists an instance that is terminated, or a NAT gateway that is deleted.
pub const STILL_LISTED: Duration = Duration::from_hours(1);

/// Defines `Resource::id` for a record with an `id` field, and `Resource::Description` as the given shape.
macro_rules! id_and_description {
    ($description:ty) => {
        type Description = $description;

        fn id(&self) -> &Id<Self> {
            &self.id
        }
    };
}

pub(crate) use id_and_description;

/// Like [`id_and_description`], with `Resource::describe` for a record that keeps all but its tags in a `shown` field.
/// A second argument names the member that shows its transitions.
macro_rules! kept_as_shown {
    ($description:ident $(, $state:ident)?) => {
        id_and_description!(api::$description);

        fn describe(&self, cx: &Snapshot) -> api::$description {
            api::$description {
                $($state: cx.transition(&self.id).map(Into::into).or_else(|| self.shown.$state.clone()),)?
                tags: tags::shown(cx, &self.id),
                ..self.shown.clone()
            }
        }
    };
}

pub(crate) use kept_as_shown;

pub fn provided_if(is_provided: bool) -> Ownership {
    if is_provided { Ownership::Provided } else { Ownership::Owned }
}

/// The ownership of a resource that is still listed once it is deleted.
pub fn owned_if(is_live: bool) -> Ownership {
    if is_live { Ownership::Owned } else { Ownership::Gone }
}
