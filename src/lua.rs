//! Runs a health check as Argo CD does, with no I/O and within limits of time and memory.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use mlua::{HookTriggers, Lua, LuaOptions, StdLib, Table, VmState};
use serde_json::Value;

/// As in Argo CD.
const MAX_TIME: Duration = Duration::from_secs(1);
const MAX_BYTES: usize = 16 << 20;

/// Gives a script's globals, with the names of Argo CD's Lua 5.1. The clock cannot stop a function that is written in C,
/// nor a metamethod, so there are no metatables, and the functions that could run for long are guarded.
const GLOBALS: &str = r#"
local open_libs, refuse, is_refused = ...
local string, table = string, table
local function passed(...) if is_refused() then refuse() end return ... end
local globals = {
  assert = assert, error = error, ipairs = ipairs, next = next, pairs = pairs, select = select, type = type,
  tonumber = tonumber, tostring = tostring, unpack = table.unpack, print = function() end,
  pcall = function(...) return passed(pcall(...)) end,
  table = {concat = table.concat, insert = table.insert, remove = table.remove, sort = table.sort, getn = rawlen},
  os = {time = refuse, date = refuse},
  setmetatable = refuse, getmetatable = refuse, rawget = rawget, rawset = rawset, xpcall = refuse, loadstring = refuse,
}
globals.require = function(name) return globals[name] or refuse() end
local gsub, rep = string.gsub, string.rep
for _, name in ipairs({"find", "match", "gmatch", "gsub"}) do
  local search = string[name]
  string[name] = function(text, pattern, ...)
    local _, repeats = gsub(tostring(pattern), "[*+?-]", "")
    if (#tostring(text) + 2) ^ (repeats + 1) * #tostring(pattern) > 1e9 then refuse() end
    return search(text, pattern, ...)
  end
end
string.rep = function(text, count) if tonumber(count) > 1e6 then refuse() end return rep(text, count) end
if open_libs then globals.string, globals.math = string, math else getmetatable("").__index = nil end
return globals
"#;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Empty if it returns nothing.
    Status(String),
    /// With the line at which it stops.
    Crash(usize),
    /// It goes past a limit, or uses the clock or something else that is not there.
    Unknown,
}

pub struct Outcome {
    pub answer: Answer,
    /// If not, nothing that happens in the cluster changes the answer.
    pub reads_status: bool,
    pub is_past_limit: bool,
}

/// The line at which the script is no Lua.
pub fn syntax_error(script: &str) -> Option<usize> {
    let lua = Lua::new_with(StdLib::NONE, LuaOptions::default()).ok()?;
    lua.set_memory_limit(MAX_BYTES).ok()?;
    match chunk(&lua, script).into_function() {
        // Lua 5.1 takes any escape.
        Err(mlua::Error::SyntaxError { message, .. }) if !message.contains("escape") => {
            line_in(&message)
        }
        _ => None,
    }
}

/// `object` has no status.
pub fn run(script: &str, has_open_libs: bool, object: &Value, status: &Value) -> Outcome {
    let (is_refused, reads_status) = (Rc::new(Cell::new(false)), Rc::new(Cell::new(false)));
    let start = Instant::now();
    let attempt = || -> mlua::Result<String> {
        let lua = Lua::new_with(
            StdLib::TABLE | StdLib::STRING | StdLib::MATH,
            LuaOptions::default(),
        )?;
        lua.set_memory_limit(MAX_BYTES)?;
        let (flag, asked) = (is_refused.clone(), is_refused.clone());
        let refuse = move || {
            flag.set(true);
            mlua::Error::runtime("refused")
        };
        let stop = refuse.clone();
        lua.set_hook(
            HookTriggers::new().every_nth_instruction(100),
            move |_, _| {
                if start.elapsed() > MAX_TIME {
                    Err(stop())
                } else {
                    Ok(VmState::Continue)
                }
            },
        )?;
        let guards = (
            has_open_libs,
            lua.create_function(move |_, ()| Err::<(), _>(refuse()))?,
            lua.create_function(move |_, ()| Ok(asked.get()))?,
        );
        let globals: Table = lua.load(GLOBALS).call(guards)?;

        let (seen, status) = (reads_status.clone(), converted(&lua, status)?);
        let lookup = lua.create_function(move |_, (_, key): (Table, mlua::Value)| {
            let is_status = key.as_string().is_some_and(|key| *key == "status");
            seen.set(seen.get() || is_status);
            Ok(if is_status { status.clone() } else { mlua::Nil })
        })?;
        let object = converted(&lua, object)?;
        if let Some(table) = object.as_table() {
            table.set_metatable(Some(lua.create_table_from([("__index", lookup)])?))?;
        }
        globals.set("obj", object)?;
        let result: Option<Table> = chunk(&lua, script).set_environment(globals).call(())?;
        Ok(result
            .map(|table| table.get::<Option<String>>("status"))
            .transpose()?
            .flatten()
            .unwrap_or_default())
    };
    let answer = match attempt() {
        _ if is_refused.get() => Answer::Unknown,
        Ok(status) => Answer::Status(status),
        Err(mlua::Error::RuntimeError(message)) => {
            line_in(&message).map_or(Answer::Unknown, Answer::Crash)
        }
        Err(_) => Answer::Unknown,
    };
    Outcome {
        answer,
        reads_status: reads_status.get(),
        is_past_limit: start.elapsed() > MAX_TIME,
    }
}

fn chunk<'s>(lua: &Lua, script: &'s str) -> mlua::chunk::Chunk<'s> {
    lua.load(script)
        .set_name("=check")
        .set_mode(mlua::chunk::ChunkMode::Text)
}

/// The rest of a message may hold a value.
fn line_in(message: &str) -> Option<usize> {
    message
        .strip_prefix("check:")?
        .split(':')
        .next()?
        .parse()
        .ok()
}

fn converted(lua: &Lua, value: &Value) -> mlua::Result<mlua::Value> {
    Ok(match value {
        Value::Null => mlua::Nil,
        Value::Bool(flag) => mlua::Value::Boolean(*flag),
        Value::Number(number) => number.as_i64().map_or(
            mlua::Value::Number(number.as_f64().unwrap_or_default()),
            mlua::Value::Integer,
        ),
        Value::String(text) => mlua::Value::String(lua.create_string(text)?),
        Value::Array(items) => mlua::Value::Table(
            lua.create_sequence_from(
                items
                    .iter()
                    .map(|item| converted(lua, item))
                    .collect::<Result<Vec<_>, _>>()?,
            )?,
        ),
        Value::Object(fields) => {
            let table = lua.create_table()?;
            for (key, field) in fields {
                table.set(key.as_str(), converted(lua, field)?)?;
            }
            mlua::Value::Table(table)
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_script_has_argo_cd_s_libraries_and_nothing_that_escapes_the_limits() {
        let status = |text: &str| Answer::Status(text.into());
        let table = [
            (
                "return {status = obj.spec.mode .. obj.status.phase}",
                false,
                status("ab"),
            ),
            ("return nil", false, status("")),
            (
                "\nreturn {status = string.upper('a')}",
                false,
                Answer::Crash(2),
            ),
            ("return {status = ('a'):upper()}", false, Answer::Crash(1)),
            (
                "return {status = ('a'):upper() .. math.max(1, 2)}",
                true,
                status("A2"),
            ),
            ("return {status = io.open('x')}", true, Answer::Crash(1)),
            ("return {status = load('return 1')}", true, Answer::Crash(1)),
            ("return {status = os.time()}", true, Answer::Unknown),
            (
                "while true do pcall(function() while true do end end) end",
                false,
                Answer::Unknown,
            ),
            (
                "local a = 'a' while true do a = a .. a end",
                false,
                Answer::Unknown,
            ),
            (
                "return ('a'):rep(40):find(('a*'):rep(40) .. 'b')",
                true,
                Answer::Unknown,
            ),
            ("return (''):rep(1e18)", true, Answer::Unknown),
        ];
        for (script, has_open_libs, answer) in table {
            assert_eq!(
                run(
                    script,
                    has_open_libs,
                    &json!({"spec": {"mode": "a"}}),
                    &json!({"phase": "b"})
                )
                .answer,
                answer,
                "{script}"
            );
        }
    }
}
