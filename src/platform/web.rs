//! The platform's jobs, done by the JavaScript runtime.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = URL)]
    type Url;

    #[wasm_bindgen(constructor, js_class = "URL", catch)]
    fn new(url: &str, base: Option<&str>) -> Result<Url, JsValue>;

    #[wasm_bindgen(method, getter, js_class = "URL")]
    fn href(this: &Url) -> String;

    type TextDecoder;

    #[wasm_bindgen(constructor, catch)]
    fn new(label: &str) -> Result<TextDecoder, JsValue>;

    #[wasm_bindgen(method, catch)]
    fn decode(this: &TextDecoder, bytes: &[u8], options: &DecodeOptions) -> Result<String, JsValue>;

    #[wasm_bindgen(js_name = Object)]
    type DecodeOptions;

    #[wasm_bindgen(constructor, js_class = "Object")]
    fn new() -> DecodeOptions;

    #[wasm_bindgen(method, setter, js_class = "Object")]
    fn set_stream(this: &DecodeOptions, stream: bool);

    /// Rust's own float formatting would add 10 KB to a gzipped bundle.
    #[wasm_bindgen(js_name = String)]
    pub(crate) fn number_text(number: f64) -> String;
}

/// `url` in full and in standard form.
pub(crate) fn parse_url(url: &str, base: Option<&str>) -> Option<String> {
    Url::new(url, base).ok().map(|url| url.href())
}

/// `None` if the runtime lacks the charset.
pub(crate) fn decode(label: &str, bytes: &[u8]) -> Option<String> {
    // Unless it is told to stream, Node 20 decodes windows-1252 as Latin-1.
    let options = DecodeOptions::new();
    options.set_stream(true);
    TextDecoder::new(label).ok()?.decode(bytes, &options).ok()
}
