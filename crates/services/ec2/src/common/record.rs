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

pub fn provided_if(is_provided: bool) -> Ownership {
    if is_provided { Ownership::Provided } else { Ownership::Owned }
}

/// The ownership of a resource that is still listed once it is deleted.
pub fn owned_if(is_live: bool) -> Ownership {
    if is_live { Ownership::Owned } else { Ownership::Gone }
}
