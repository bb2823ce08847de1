//! Why a template gives no text.

/// Why a template gives no text. None of these holds a value, which could be secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Syntax,
    NoSuchFunction(String),
    WrongArgumentCount(String),
    /// With `missingkey=error`.
    MissingKey(String),
    /// This function is given the labels or the annotations of a cluster, which are no map of the type that it takes.
    MapOfStrings(String),
    /// It calls `fail`.
    Failed,
    /// Argo CD may well run it. With what wavelint lacks, such as "the function `now`".
    Unsupported(String),
    /// It fails here, and Go's stricter types could be the reason why it does not there.
    Doubtful,
    TooLarge,
}
