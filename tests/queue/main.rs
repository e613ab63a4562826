//! The queue through its public API, in virtual time.

#[path = "../support/dice.rs"]
mod dice;
mod downloads;
mod holds;
mod jobs;
mod logins;
mod probes;
mod rig;
mod robots;
mod robots_file;
#[path = "../engine/shared.rs"]
mod shared;
mod simulation;
mod transfer;
