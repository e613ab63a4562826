// As it loads, undici puts an agent of its own behind the global fetch, unless there is one already. Node sets its own
// up when a class of fetch is first touched, so this is imported before undici.
void globalThis.Headers;
