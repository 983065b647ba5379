//! Numbers of Terraform's precision.

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(i64);

impl Number {
    pub fn parse(text: &str) -> Option<Number> {
        text.parse().ok().map(Number)
    }

    pub fn from_f64(_value: f64) -> Option<Number> {
        todo!()
    }

    /// `None` unless the number is whole and fits.
    pub fn to_i64(&self) -> Option<i64> {
        Some(self.0)
    }

    pub fn to_f64(&self) -> f64 {
        self.0 as f64
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Number(value)
    }
}

/// As `tostring` prints it.
impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
