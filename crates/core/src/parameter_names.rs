//! The parameters that the shared mechanisms refuse, under the names that most services give them.

#![allow(non_upper_case_globals)]

mocklord_wire::parameters!(AssumeRolePolicyDocument Filters Key Policy PolicyDocument Tags);
