//! The three macros that generated code is made of.

/// A structure's [`Shape`](super::Shape), and the codecs named before it: `Decode`, `Encode` or both. `Encode` brings
/// `PartialEq`. A constant cannot refer to itself, so a structure that holds itself names its shape after `as`, and the
/// members that lead back to it state their types after `=>`.
#[macro_export]
macro_rules! codecs {
    ([$($codec:ident)+] $name:ident $fields:tt) => {
        const _: () = {
            $crate::codecs!([$($codec)+] $name $fields as SHAPE);
        };
    };
    ([$($codec:ident)+] $name:ident $fields:tt as $shape:ident) => {
        $crate::codecs!(@shape $name $shape $fields);
        $($crate::codecs!(@$codec $name $shape $fields);)+
    };
    (@shape $name:ident $shape:ident { $($field:ident: $ty:ty = $member:expr $(=> $own:expr)?,)* }) => {
        pub(crate) static $shape: Shape =
            Shape { name: stringify!($name), members: &[$($member.of($crate::codecs!(@type $ty $(, $own)?)),)*] };

        impl Typed for $name {
            const TYPE: Type = Type::Structure(&$shape);
        }
    };
    (@type $ty:ty) => { <$ty>::TYPE };
    (@type $ty:ty, $own:expr) => { $own };
    (@Decode $name:ident $shape:ident { $($field:ident: $ty:ty = $member:expr $(=> $own:expr)?,)* }) => {
        impl Decode for $name {
            fn decode(value: Option<&Value>) -> Self {
                let mut _members = Members::of(&$shape, value);
                Self { $($field: Decode::decode(_members.next_value()),)* }
            }
        }
    };
    (@Encode $name:ident $shape:ident { $($field:ident: $ty:ty = $member:expr $(=> $own:expr)?,)* }) => {
        impl Encode for $name {
            fn view(&self) -> View<'_> {
                View::Structure
            }

            $crate::if_reporting_unread!({} else {
                fn visit(&self, visitor: &mut dyn Visitor) {
                    visitor.members(&$shape, &[$(&self.$field,)*]);
                }
            });
        }

        // For the search for unread members, writing or comparing a shape reads none of them.
        impl PartialEq for $name {
            #[inline]
            fn eq(&self, _other: &Self) -> bool {
                $crate::if_reporting_unread!({ true } else { true $(&& self.$field == _other.$field)* })
            }
        }
    };
}

/// An enum that also holds values that the model does not know, since AWS adds them all the time.
#[macro_export]
macro_rules! open_enum {
    (pub enum $name:ident { $($variant:ident = $text:literal,)* }) => {
        #[derive(Debug, Clone, PartialEq, Eq)]
        pub enum $name {
            $($variant,)*
            Unlisted(Box<str>),
        }

        impl $name {
            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$variant => $text,)*
                    Self::Unlisted(text) => text,
                }
            }
        }

        /// Letter case does not matter.
        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                match text {
                    $(_ if $crate::model::is_same_word(text, $text) => Self::$variant,)*
                    _ => Self::Unlisted(text.into()),
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl Typed for $name {
            const TYPE: Type = Type::Enum(&[$($text,)*]);
        }

        impl Decode for $name {
            fn decode(value: Option<&Value>) -> Self {
                value.and_then(Value::as_text).unwrap_or_default().into()
            }
        }

        impl Encode for $name {
            fn view(&self) -> View<'_> {
                View::Text(self.as_str())
            }
        }
    };
}

/// Joins an action's name to its input and output.
#[macro_export]
macro_rules! operation {
    ($action:ident: $input:ty => $output:ty) => {
        impl Input for $input {
            const ACTION: &'static str = stringify!($action);
            type Output = $output;
        }
    };
}
