//! `Crawl` and `Middleware` through their public API. All but `sockets` run on tokio's paused clock.

mod bodies;
mod crawl;
mod logins;
mod logs;
mod middleware;
mod politeness;
mod site;
mod sockets;
mod state;
