//! Helps a record to implement [`Resource`](mocklord_core::store::Resource).

use mocklord_core::store::Ownership;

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
macro_rules! kept_as_shown {
    ($description:ident) => {
        id_and_description!(api::$description);

        fn describe(&self, cx: &Snapshot) -> api::$description {
            api::$description { tags: tags::shown(cx, &self.id), ..self.shown.clone() }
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
