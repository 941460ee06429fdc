//! Recordings of releases.
