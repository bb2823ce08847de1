//! The limits on what templates may make.

use std::fmt;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use gotmpl::{TemplateError, Value};

/// The most bytes in one text or value. Kubernetes stores no larger Application.
pub const MAX_BYTES: usize = 1 << 21;
/// The most bytes that all templates of one set may handle. A step of a loop counts as one.
pub const MAX_TOTAL_BYTES: usize = 1 << 28;
const MAX_DEPTH: usize = 100;
/// What a value counts for apart from its text.
const BYTES_PER_VALUE: usize = 8;

/// The engine reports a full output this way, so all limits do.
pub const TOO_LARGE: TemplateError = TemplateError::Write;

#[derive(Default)]
pub struct Budget {
    spent: AtomicUsize,
}

impl Budget {
    pub fn spend(&self, bytes: usize) -> Result<(), TemplateError> {
        if self.spent.fetch_add(bytes, Relaxed) + bytes > MAX_TOTAL_BYTES {
            return Err(TOO_LARGE);
        }
        Ok(())
    }

    /// Pays for the arguments or the result of a function.
    pub fn spend_on(&self, values: &[Value]) -> Result<(), TemplateError> {
        let mut bytes = 0;
        for value in values {
            add_size(value, 0, &mut bytes)?;
        }
        self.spend(bytes)
    }
}

/// It stops at the limit, because lists that share their items can be far larger than their memory.
fn add_size(value: &Value, depth: usize, bytes: &mut usize) -> Result<(), TemplateError> {
    *bytes += BYTES_PER_VALUE + value.as_str().map_or(0, str::len);
    if *bytes > MAX_BYTES || depth > MAX_DEPTH {
        return Err(TOO_LARGE);
    }
    match value {
        Value::List(items) => items
            .iter()
            .try_for_each(|item| add_size(item, depth + 1, bytes)),
        Value::Map(fields) => fields.iter().try_for_each(|(key, field)| {
            *bytes += key.len();
            add_size(field, depth + 1, bytes)
        }),
        _ => Ok(()),
    }
}

/// For a function that multiplies its input, which must know that the result fits before it makes it.
pub fn check_product(count: usize, bytes_each: usize) -> Result<(), TemplateError> {
    if count.saturating_mul(bytes_each) > MAX_BYTES {
        return Err(TOO_LARGE);
    }
    Ok(())
}

/// The output of one template.
pub struct LimitedText<'b> {
    pub text: String,
    pub budget: &'b Budget,
}

impl fmt::Write for LimitedText<'_> {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        if self.text.len() + more.len() > MAX_BYTES || self.budget.spend(more.len()).is_err() {
            return Err(fmt::Error);
        }
        self.text.push_str(more);
        Ok(())
    }
}
