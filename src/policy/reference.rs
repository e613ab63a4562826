//! Writes the TypeScript types and the docs' tables from the declared options, and checks that both are current.

use std::{env, fmt::Write, fs, path::Path};

use super::{Policy, Value, options::DECLARED, presets::NAMES};

fn shown(value: &Value) -> String {
    match value {
        Value::List(items) if items.len() > 100 => {
            format!("[{}, {} to {}]", items[0], items[1], items[items.len() - 1])
        }
        Value::List(items) => format!("[{}]", items.iter().map(shown).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

fn typescript_type(rust: &str) -> String {
    let rust = rust.replace(' ', "");
    let inside = |wrapper: &str| rust.strip_prefix(wrapper)?.strip_suffix('>').map(typescript_type);
    match (inside("Option<"), inside("Vec<"), rust.as_str()) {
        (Some(inner), ..) => format!("{inner} | false"),
        (_, Some(inner), _) => format!("readonly {inner}[]"),
        (.., "JunkPolicy") => "'flag' | 'reject'".into(),
        (.., "bool") => "boolean".into(),
        (.., "String") => "string".into(),
        (.., "u16" | "u32" | "u64" | "f64") => "number".into(),
        _ => rust,
    }
}

/// An option's description, and its value in `policy`, unless it is a group.
fn option(policy: &Policy, group: &str, [key, _, doc]: &[&str; 3]) -> (String, Option<String>) {
    let all = policy.to_value();
    let value = all.get(group).unwrap_or(&all).get(key).expect("every option is written");
    let doc = doc.trim().replace("It can be switched off.", "`false` switches it off.");
    (doc, (!matches!(value, Value::Map(_))).then(|| shown(value)))
}

fn group_key(name: &str) -> &'static str {
    DECLARED[0].2.iter().find(|[_, rust, _]| typescript_type(rust).starts_with(name)).map_or("", |[key, ..]| key)
}

fn typescript() -> String {
    let mut out = String::from("// Written from src/policy/options.rs by `UPDATE=1 cargo test reference`.\n");
    for (name, about, options) in DECLARED {
        let is_top = *name == "Policy";
        let (name, about) =
            if is_top { ("HostPolicy", " The options that can differ by host.") } else { (*name, *about) };
        write!(out, "\n/**{about} */\nexport interface {name} {{\n").unwrap();
        if is_top {
            let names = NAMES.map(|(name, _)| format!("'{name}'")).join(" | ");
            write!(out, "  /** A starting point. The other options merge over it. */\n  preset?: {names};\n").unwrap();
        }
        for each @ [key, rust, _] in *options {
            let (doc, default) = option(&Policy::default(), group_key(name), each);
            let default = default.map(|value| format!(" Default: `{value}`.")).unwrap_or_default();
            write!(out, "  /** {doc}{default} */\n  {key}?: {};\n", typescript_type(rust)).unwrap();
        }
        out.push_str("}\n");
    }
    out + "\n/** How the engine decides. */\nexport interface Policy extends HostPolicy {\n  \
        /** Overrides for `api.example.com`, `example.com:8080` or `*.example.org`. The most specific one is used. */\n  \
        hosts?: Record<string, HostPolicy>;\n}\n"
}

fn markdown() -> String {
    let mut options_table = String::from("| Option | Default | Meaning |\n|---|---|---|\n");
    let mut presets_table = String::from("| Option | `crawler` | `polite` | `userUrl` |\n|---|---|---|---|\n");
    for (name, _, options) in DECLARED[1..].iter().chain(&DECLARED[..1]) {
        let group = group_key(name);
        for each in *options {
            let (doc, Some(default)) = option(&Policy::default(), group, each) else { continue };
            let path = [group, each[0]].join(".");
            let path = path.trim_start_matches('.');
            writeln!(options_table, "| `{path}` | `{default}` | {doc} |").unwrap();
            let cells = NAMES.map(|(_, preset)| {
                let value = option(&preset.into(), group, each).1.filter(|value| *value != default);
                value.map(|value| format!("`{value}`")).unwrap_or_default()
            });
            if cells.iter().any(|cell| !cell.is_empty()) {
                writeln!(presets_table, "| `{path}` | {} |", cells.join(" | ")).unwrap();
            }
        }
    }
    format!("## Options\n\n{options_table}\n## Presets\n\nAn empty cell is the default.\n\n{presets_table}")
}

fn assert_current(file: &str, wanted: impl FnOnce(&str) -> String) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    let found = fs::read_to_string(&path).unwrap_or_default();
    let wanted = wanted(&found);
    if env::var_os("UPDATE").is_some() {
        fs::write(path, wanted).unwrap();
    } else {
        assert!(found == wanted, "{file} is out of date: run `UPDATE=1 cargo test reference`");
    }
}

#[test]
fn the_typescript_types_are_current() {
    assert_current("js/policy.ts", |_| typescript());
}

#[test]
fn the_tables_in_the_docs_are_current() {
    assert_current("docs/policy.md", |page| page.split("## Options").next().unwrap_or(page).to_owned() + &markdown());
}
