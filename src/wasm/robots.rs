//! A parsed robots.txt, for js/engine/robots.ts.

use wasm_bindgen::prelude::*;

use super::to_js;
use crate::robots::Robots;

/// How much of a file is worth copying in: one more byte than is read, which shows that it was cut.
#[wasm_bindgen(js_name = robotsBytes)]
pub fn robots_bytes() -> usize {
    Robots::MAX_BYTES + 1
}

#[wasm_bindgen]
pub struct RobotsCore(Robots);

#[wasm_bindgen]
impl RobotsCore {
    #[wasm_bindgen(constructor)]
    pub fn new(file: &[u8]) -> Self {
        Self(Robots::parse(file))
    }

    pub fn allows(&self, url: &str, agent: &str) -> bool {
        self.0.allows(url, agent)
    }

    #[wasm_bindgen(js_name = crawlDelayMs)]
    pub fn crawl_delay_ms(&self, agent: &str) -> Option<f64> {
        self.0.crawl_delay_ms(agent).map(|ms| ms as f64)
    }

    pub fn sitemaps(&self) -> Result<JsValue, JsValue> {
        to_js(&self.0.sitemaps())
    }
}
