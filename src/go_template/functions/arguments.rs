//! The arguments of one call, by the type that Go declares for each.

use gotmpl::{TemplateError, Value};

use crate::go_template::values::Fields;

/// There are as many as the function's entry says.
#[derive(Clone, Copy)]
pub struct Arguments<'a>(pub &'a [Value]);

impl<'a> Arguments<'a> {
    pub fn any(self, position: usize) -> &'a Value {
        &self.0[position]
    }

    pub fn from(self, position: usize) -> &'a [Value] {
        &self.0[position..]
    }

    pub fn text(self, position: usize) -> Outcome<&'a str> {
        self.any(position)
            .as_str()
            .ok_or_else(|| self.mismatch(position, "string"))
    }

    pub fn integer(self, position: usize) -> Outcome<i64> {
        match self.any(position) {
            Value::Int(number) => Ok(*number),
            _ => Err(self.mismatch(position, "int")),
        }
    }

    /// An integer that is not negative.
    pub fn count(self, position: usize) -> Outcome<usize> {
        usize::try_from(self.integer(position)?).map_err(|_| self.mismatch(position, "count"))
    }

    pub fn boolean(self, position: usize) -> Outcome<bool> {
        match self.any(position) {
            Value::Bool(value) => Ok(*value),
            _ => Err(self.mismatch(position, "bool")),
        }
    }

    pub fn list(self, position: usize) -> Outcome<&'a [Value]> {
        match self.any(position) {
            Value::List(items) => Ok(items),
            _ => Err(self.mismatch(position, "list")),
        }
    }

    /// Go passes a missing map on as an empty one.
    pub fn map(self, position: usize) -> Outcome<&'a Fields> {
        static EMPTY: Fields = Fields::new();
        match self.any(position) {
            Value::Map(fields) => Ok(fields),
            Value::Nil => Ok(&EMPTY),
            _ => Err(self.mismatch(position, "map")),
        }
    }

    pub fn mismatch(self, position: usize, expected: &'static str) -> TemplateError {
        TemplateError::TypeMismatch {
            expected,
            got: self.any(position).type_name(),
        }
    }
}

pub type Outcome<T = Value> = Result<T, TemplateError>;
