//! Functions of strings. The one that is worked on comes last, so that it can be piped in.

use gotmpl::Value;
use regex_lite::Regex;

use super::{Arguments, Function, MANY, Outcome};
use crate::go_template::budget::check_product;
use crate::go_template::values::{list, map, text};
use crate::text::regex_escaped;

const MAX_NAME_LENGTH: usize = 253;
const DEFAULT_SLUG_LENGTH: usize = 50;

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    ("lower", 1..=1, |given| Ok(text(given.text(0)?.to_lowercase()))),
    ("upper", 1..=1, |given| Ok(text(given.text(0)?.to_uppercase()))),
    ("title", 1..=1, title),
    ("trim", 1..=1, |given| Ok(text(given.text(0)?.trim()))),
    ("trimAll", 2..=2, trim_all),
    ("trimPrefix", 2..=2, |given| Ok(text(given.text(1)?.strip_prefix(given.text(0)?).unwrap_or(given.text(1)?)))),
    ("trimSuffix", 2..=2, |given| Ok(text(given.text(1)?.strip_suffix(given.text(0)?).unwrap_or(given.text(1)?)))),
    ("nospace", 1..=1, |given| Ok(text(given.text(0)?.replace(char::is_whitespace, "")))),
    ("contains", 2..=2, |given| Ok(Value::Bool(given.text(1)?.contains(given.text(0)?)))),
    ("hasPrefix", 2..=2, |given| Ok(Value::Bool(given.text(1)?.starts_with(given.text(0)?)))),
    ("hasSuffix", 2..=2, |given| Ok(Value::Bool(given.text(1)?.ends_with(given.text(0)?)))),
    ("replace", 3..=3, replace),
    ("repeat", 2..=2, repeat),
    ("trunc", 2..=2, truncate),
    ("substr", 3..=3, substring),
    ("quote", 0..=MANY, |given| Ok(joined(given, |part| serde_json::Value::from(part).to_string()))),
    ("squote", 0..=MANY, |given| Ok(joined(given, |part| format!("'{part}'")))),
    ("cat", 0..=MANY, |given| Ok(joined(given, |part| part))),
    ("indent", 2..=2, |given| Ok(text(indented(given)?))),
    ("nindent", 2..=2, |given| Ok(text(format!("\n{}", indented(given)?)))),
    ("join", 2..=2, join),
    ("splitList", 2..=2, |given| Ok(list(split(given.text(0)?, MANY, given.text(1)?)))),
    ("split", 2..=2, |given| Ok(numbered(split(given.text(0)?, MANY, given.text(1)?)))),
    ("splitn", 3..=3, |given| Ok(numbered(split(given.text(0)?, limit(given, 1)?, given.text(2)?)))),
    ("base", 1..=1, |given| Ok(text(base(given.text(0)?)))),
    ("dir", 1..=1, directory),
    ("ext", 1..=1, extension),
    ("regexMatch", 2..=2, |given| Ok(Value::Bool(regex(given)?.is_match(given.text(1)?)))),
    ("regexFind", 2..=2, |given| Ok(text(regex(given)?.find(given.text(1)?).map_or("", |found| found.as_str())))),
    ("regexFindAll", 3..=3, find_all),
    ("regexSplit", 3..=3, |given| Ok(list(regex(given)?.splitn(given.text(1)?, limit(given, 2)?).map(text)))),
    ("regexReplaceAll", 3..=3, |given| replace_matches(given, given.text(2)?)),
    ("regexReplaceAllLiteral", 3..=3, |given| replace_matches(given, &given.text(2)?.replace('$', "$$"))),
    ("regexQuoteMeta", 1..=1, |given| Ok(text(regex_escaped(given.text(0)?)))),
    ("normalize", 1..=1, |given| Ok(text(normalized_name(given.text(0)?)))),
    ("slugify", 1..=3, slugify),
];

/// Makes a DNS name: lower case, with `-` for each other character, and no `-` or `.` at either end.
pub fn normalized_name(name: &str) -> String {
    let is_forbidden = |character: char| !character.is_ascii_alphanumeric() && character != '.';
    let mut replaced = name.to_lowercase().replace(is_forbidden, "-");
    replaced.truncate(MAX_NAME_LENGTH);
    replaced.trim_matches(['-', '.']).into()
}

/// Takes an optional length, then whether to cut only between words, and then the text.
fn slugify(given: Arguments) -> Outcome {
    let last = given.0.len() - 1;
    let length = if last > 0 {
        given.count(0)?
    } else {
        DEFAULT_SLUG_LENGTH
    };
    let keeps_words = last < 2 || given.boolean(1)?;
    let written = given.text(last)?;
    // Go spells other letters out in ASCII.
    if !written.is_ascii() {
        return Err(given.mismatch(last, "ASCII"));
    }
    let plain = written.to_lowercase().replace(['"', '\''], "");
    let plain = plain.replace('&', "and").replace('@', "at");
    let is_separator = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    let words = plain.split(is_separator).filter(|word| !word.is_empty());
    let whole = words.collect::<Vec<_>>().join("-");
    let slug = whole.trim_matches(['-', '_']);
    if length == 0 || slug.len() <= length {
        return Ok(text(slug));
    }
    let end_of_word = slug[..=length].rfind('-').filter(|_| keeps_words);
    Ok(text(&slug[..end_of_word.unwrap_or(length)]))
}

fn title(given: Arguments) -> Outcome {
    let mut titled = String::new();
    let mut starts_word = true;
    for character in given.text(0)?.chars() {
        if starts_word {
            titled.extend(character.to_uppercase());
        } else {
            titled.push(character);
        }
        starts_word = !character.is_alphanumeric() && character != '_';
    }
    Ok(text(titled))
}

fn trim_all(given: Arguments) -> Outcome {
    let unwanted = given.text(0)?;
    let is_unwanted = |character| unwanted.contains(character);
    Ok(text(given.text(1)?.trim_matches(is_unwanted)))
}

fn replace(given: Arguments) -> Outcome {
    let old = given.text(0)?;
    let new = given.text(1)?;
    let whole = given.text(2)?;
    check_product(whole.matches(old).count(), new.len())?;
    Ok(text(whole.replace(old, new)))
}

fn repeat(given: Arguments) -> Outcome {
    check_product(given.count(0)?, given.text(1)?.len())?;
    Ok(text(given.text(1)?.repeat(given.count(0)?)))
}

/// A negative length keeps the end.
fn truncate(given: Arguments) -> Outcome {
    let length = given.integer(0)?;
    let size = given.text(1)?.len() as i64;
    if length < 0 {
        given.any(1).slice(Some((size + length).max(0)), None)
    } else {
        given.any(1).slice(None, Some(length.min(size)))
    }
}

fn substring(given: Arguments) -> Outcome {
    let size = given.text(2)?.len() as i64;
    let end = Some(given.integer(1)?).filter(|end| (0..=size).contains(end));
    given.any(2).slice(Some(given.integer(0)?.max(0)), end)
}

/// The arguments that are not nil, with spaces between them.
fn joined(given: Arguments, write: fn(String) -> String) -> Value {
    let parts: Vec<String> = present(given.0).map(write).collect();
    text(parts.join(" "))
}

/// The text of each value that is not nil.
fn present(values: &[Value]) -> impl Iterator<Item = String> {
    let present = values.iter().filter(|value| !matches!(value, Value::Nil));
    present.map(Value::to_string)
}

fn indented(given: Arguments) -> Outcome<String> {
    let lines = given.text(1)?;
    check_product(lines.split('\n').count(), given.count(0)?)?;
    let margin = " ".repeat(given.count(0)?);
    let rest = lines.replace('\n', &format!("\n{margin}"));
    Ok(margin + &rest)
}

fn join(given: Arguments) -> Outcome {
    let items = given.list(1).unwrap_or(given.from(1));
    check_product(items.len(), given.text(0)?.len())?;
    let parts: Vec<String> = present(items).collect();
    Ok(text(parts.join(given.text(0)?)))
}

/// A negative limit is none.
fn limit(given: Arguments, position: usize) -> Outcome<usize> {
    Ok(usize::try_from(given.integer(position)?).unwrap_or(MANY))
}

fn split(separator: &str, most: usize, whole: &str) -> Vec<Value> {
    if separator.is_empty() {
        return whole.chars().map(String::from).map(text).collect();
    }
    whole.splitn(most, separator).map(text).collect()
}

/// A map with the keys `_0`, `_1` and so on.
fn numbered(parts: Vec<Value>) -> Value {
    let keys = (0..).map(|position| format!("_{position}").into());
    map(keys.zip(parts).collect())
}

fn base(path: &str) -> &str {
    match path.rsplit('/').find(|part| !part.is_empty()) {
        Some(name) => name,
        None if path.is_empty() => ".",
        None => "/",
    }
}

fn directory(given: Arguments) -> Outcome {
    let path = given.text(0)?;
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let mut parts = Vec::new();
    for part in folder.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    Ok(text(match (path.starts_with('/'), parts.join("/")) {
        (true, cleaned) => format!("/{cleaned}"),
        (false, cleaned) if cleaned.is_empty() => ".".into(),
        (false, cleaned) => cleaned,
    }))
}

fn extension(given: Arguments) -> Outcome {
    let name = given.text(0)?.rsplit('/').next().unwrap_or("");
    Ok(text(name.rfind('.').map_or("", |dot| &name[dot..])))
}

fn regex(given: Arguments) -> Outcome<Regex> {
    Regex::new(given.text(0)?).map_err(|_| given.mismatch(0, "regular expression"))
}

fn find_all(given: Arguments) -> Outcome {
    let pattern = regex(given)?;
    let matches = pattern.find_iter(given.text(1)?).take(limit(given, 2)?);
    Ok(list(matches.map(|found| text(found.as_str()))))
}

fn replace_matches(given: Arguments, replacement: &str) -> Outcome {
    let pattern = regex(given)?;
    let whole = given.text(1)?;
    check_product(pattern.find_iter(whole).count(), replacement.len())?;
    check_product(replacement.matches('$').count(), whole.len())?;
    Ok(text(pattern.replace_all(whole, replacement)))
}
