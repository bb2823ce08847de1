//! Reads the script of a plugin, as far as it only runs pipes one after another.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

/// The flag that stands for `-f <(echo "$VARIABLE")`. Its value is the variable's name.
pub const VALUES_FROM_VARIABLE: &str = "--values-from-variable";

/// Commands that each read the output of the one before.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pipe {
    /// The words of each. There is at least one command, with at least one word.
    pub commands: Vec<Vec<String>>,
    /// The file that the output goes to.
    pub output: Option<String>,
}

static ECHOED_VALUES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?:-f|--values)\s+<\(\s*(?:echo|printf\s+'?"?%s(?:\\n)?"?'?)\s+"?\$\{?(\w+)\}?"?\s*\)"#,
    )
    .expect("the pattern is valid")
});

/// The pipes of `init` or `generate`. None if its script does more.
pub fn pipes(step: &Value) -> Option<Vec<Pipe>> {
    let lists = [&step["command"], &step["args"]]
        .into_iter()
        .filter_map(Value::as_array);
    let words: Vec<&str> = lists.flatten().filter_map(Value::as_str).collect();
    let script = match words[..] {
        [shell, .., flags, script]
            if shell.ends_with("sh") && flags.starts_with('-') && flags.contains('c') =>
        {
            script.into()
        }
        _ => words.join(" "),
    };
    let script = ECHOED_VALUES
        .replace_all(&script, format!("{VALUES_FROM_VARIABLE}=$1"))
        .replace("\\\n", " ")
        .replace("&&", "\n")
        .replace("2>&1", "");
    let lines: Vec<&str> = script
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with('#'))
        .collect();
    let script = lines.join("\n").replace("|\n", "| ");
    if script.contains(['&', '`', '(', '\\']) || script.contains("||") {
        return None;
    }
    let statements = script
        .split(['\n', ';'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("set -"));
    statements.map(pipe).collect()
}

fn pipe(statement: &str) -> Option<Pipe> {
    let words = |text: &str| {
        text.split_whitespace()
            .map(|word| word.replace(['"', '\''], ""))
            .collect::<Vec<_>>()
    };
    let (text, output) = match statement.split_once('>') {
        Some((text, file)) => (
            text,
            Some(
                <[String; 1]>::try_from(words(file)).ok()?[0]
                    .trim_start_matches("./")
                    .into(),
            ),
        ),
        None => (statement, None),
    };
    let mut commands: Vec<Vec<String>> = text.split('|').map(words).collect();
    // `envsubst < FILE` is `cat FILE | envsubst`.
    if let Some((command, file)) = text.split('|').next()?.split_once('<') {
        commands.splice(..1, [words(&format!("cat {file}")), words(command)]);
    }
    commands
        .iter()
        .all(|words| !words.is_empty())
        .then_some(Pipe { commands, output })
}
