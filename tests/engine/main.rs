//! The engine through its public API, on a clock that moves only when a test moves it.

mod alerts;
mod blame;
mod blocks;
mod breaker;
mod canary;
mod clock;
#[path = "../support/dice.rs"]
mod dice;
mod drops;
mod errors;
mod frozen;
mod groups;
mod hints;
mod merge;
mod network;
mod pace;
mod pauses;
mod permits;
mod policy;
mod presets;
mod quotas;
mod redirects;
mod retries;
mod rig;
mod shared;
mod simulation;
mod snapshots;
mod table;
mod timers;
mod vendors;
