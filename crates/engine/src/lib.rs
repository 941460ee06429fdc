//! A [`Sandbox`](sandbox::Sandbox) runs calls against the services that it is handed, and records what they change.

pub mod access;
pub mod cloud;
pub mod code;
pub mod conditions;
pub mod inventory;
pub mod policies;
pub mod recording;
pub mod sandbox;
pub mod text;
