//! The queue through its public API, in virtual time.

#[path = "../support/dice.rs"]
mod dice;
mod downloads;
mod effects;
mod holds;
mod jobs;
mod junk;
mod logins;
mod outages;
mod probes;
mod proxies;
mod restore;
mod rig;
mod robots;
mod robots_file;
#[path = "../engine/shared.rs"]
mod shared;
mod sign_ins;
mod simulation;
mod streams;
mod transfer;
