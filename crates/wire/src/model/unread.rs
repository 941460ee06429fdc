//! The one place that knows the feature `report-unread`, with which `cargo xtask codegen` has the compiler report the
//! members that no handler reads. Such a build is only checked, and never run.

/// Expands to the first block in a build that reports unread members, and to the second in any other.
#[cfg(feature = "report-unread")]
#[macro_export]
macro_rules! if_reporting_unread {
    ({ $($reporting:tt)* } else { $($usual:tt)* }) => { $($reporting)* };
}

/// Expands to the first block in a build that reports unread members, and to the second in any other.
#[cfg(not(feature = "report-unread"))]
#[macro_export]
macro_rules! if_reporting_unread {
    ({ $($reporting:tt)* } else { $($usual:tt)* }) => { $($usual)* };
}

/// Declares the modules of a service's types, whose dead code only a build that reports it is told of.
#[macro_export]
macro_rules! type_modules {
    ($($name:ident)*) => {
        $crate::if_reporting_unread!({ $(mod $name;)* } else { $(#[allow(dead_code)] mod $name;)* });
        $(pub use $name::*;)*
    };
}
