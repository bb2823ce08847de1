//! The functions of sprig and Argo CD that ApplicationSets use.

mod arguments;
mod collections;
mod encodings;
mod scalars;
mod strings;

pub use strings::normalized_name;

use std::ops::RangeInclusive;
use std::sync::Arc;

use gotmpl::{FuncMap, Template, TemplateError, Value, ValueFunc};

use super::budget::{Budget, check_product};
use super::values::{list, text};
use arguments::{Arguments, Outcome};

/// The message of `fail`. The template's own is dropped, since it may hold a value.
pub const FAILED: &str = "fail";

/// A name, how many arguments it takes, and what it does.
type Function = (
    &'static str,
    RangeInclusive<usize>,
    fn(Arguments) -> Outcome,
);

const MANY: usize = usize::MAX;

/// The engine's own functions that cannot make a value grow.
const ENGINE_FUNCTIONS: &str = "and or not eq ne lt le gt ge len index call";

/// Those of its own that can, and so are paid for like any other.
const PRINTING_FUNCTIONS: [&str; 6] = ["print", "printf", "println", "html", "js", "urlquery"];

/// The widest field that the engine's `printf` makes.
const MAX_FIELD_BYTES: usize = u16::MAX as usize;

/// What else Argo CD has. They depend on time or chance, or no set seems to use them.
const LEFT_OUT: &str = "abbrev abbrevboth add1f addf adler32sum ago b32dec b32enc bcrypt biggest buildCustomCert \
    camelcase ceil chunk clean date dateInZone dateModify date_in_zone date_modify decryptAES derivePassword divf \
    duration durationRound encryptAES floor genCA genCAWithKey genPrivateKey genSelfSignedCert genSelfSignedCertWithKey \
    genSignedCert genSignedCertWithKey hello htmlDate htmlDateInZone htpasswd initials isAbs kebabcase maxf minf mulf \
    must_date_modify now osBase osClean osDir osExt osIsAbs plural randAlpha randAlphaNum randAscii randBytes randInt \
    randNumeric round semver semverCompare seq sha1sum sha512sum shuffle snakecase subf swapcase toDate toDecimal \
    trimall tuple typeIs typeIsLike typeOf unixEpoch untilStep untitle urlJoin urlParse uuidv4 wrap wrapWith";

pub fn is_left_to_engine(name: &str) -> bool {
    ENGINE_FUNCTIONS.split(' ').any(|known| known == name)
}

pub fn is_left_out(name: &str) -> bool {
    LEFT_OUT
        .split(' ')
        .any(|known| known == name || must_form(known) == name)
}

/// Sprig has a `mustFirst` beside `first`, and so on. Both stop the template on a fault.
fn must_form(name: &str) -> String {
    format!("must{}{}", name[..1].to_uppercase(), &name[1..])
}

pub fn all(budget: &Arc<Budget>) -> FuncMap {
    let mut functions = FuncMap::new();
    let tables = [
        strings::FUNCTIONS,
        collections::FUNCTIONS,
        scalars::FUNCTIONS,
        encodings::FUNCTIONS,
    ];
    for (name, counts, function) in tables.into_iter().flatten() {
        let paid = paid_from(budget, move |arguments| {
            if !counts.contains(&arguments.len()) {
                return Err(TemplateError::ArgCount {
                    name: name.to_string(),
                    expected: *counts.start(),
                    got: arguments.len(),
                });
            }
            function(Arguments(arguments))
        });
        functions.insert(must_form(name), paid.clone());
        functions.insert(name.to_string(), paid);
    }
    for name in PRINTING_FUNCTIONS {
        functions.insert(
            name.into(),
            paid_from(budget, move |arguments| print(name, arguments)),
        );
    }
    functions
}

fn paid_from(
    budget: &Arc<Budget>,
    function: impl Fn(&[Value]) -> Outcome + Send + Sync + 'static,
) -> ValueFunc {
    let budget = budget.clone();
    Arc::new(move |arguments| {
        budget.spend_on(arguments)?;
        let result = function(arguments)?;
        budget.spend_on(std::slice::from_ref(&result))?;
        Ok(result)
    })
}

/// Calls one of the engine's own functions, which it offers only to a template.
fn print(name: &str, arguments: &[Value]) -> Outcome {
    if name == "printf" {
        let format = arguments.first().and_then(Value::as_str).unwrap_or("");
        let is_width = |character: char| character.is_ascii_digit() || character == '*';
        if format.contains(is_width) {
            check_product(format.matches('%').count(), MAX_FIELD_BYTES)?;
        }
    }
    let operands: String = (0..arguments.len())
        .map(|position| format!(" (index . {position})"))
        .collect();
    let call = Template::new("").parse(&format!("{{{{{name}{operands}}}}}"))?;
    Ok(text(call.execute_to_string(&list(arguments.to_vec()))?))
}
