//! What a rule tells the judge about a fault, so that it can be weighed by its origins.

/// What is wrong at the site.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Claim {
    /// The text or key that stands there.
    #[default]
    Content,
    /// It is empty or malformed, as it would be if a value that the user has to set were still blank.
    Form,
    /// Its type, whatever its text.
    Type,
    /// Where the template has put it, whatever it is.
    Layout,
    /// Its key is there twice, whatever stands under either.
    Repeat,
    /// It does not suit this Kubernetes. Whoever names a version in the values has a cluster that it suits.
    Version,
    /// It names something that is not there. A name that only the user gives is of an object that they bring.
    Name,
    /// As `Name`, unless the switch beside that value makes the chart create the counterpart.
    Account,
    /// As `Name`, but an address in the chart's own values is suspect too.
    Address,
    /// It is written out, where it should follow the release or a value.
    Literal,
    /// The counterpart follows a value, and the site follows none.
    LeftBehind,
    /// It and its counterpart each give the same thing another meaning.
    Clash,
    /// The user has said that it must hold for all values, so also for those that exploration made up.
    Stated,
}

/// What is missing from the render. The judge looks for the conditions that kept it out.
#[derive(Debug, Clone)]
pub struct Lack {
    /// Texts of which a template prints one when it supplies the missing thing.
    pub marks: Vec<String>,
    /// A text that is in the missing thing, where the marks could also stand for another.
    pub content: Option<String>,
    pub weight: Weight,
}

/// How much an absence matters when a switch of the chart explains it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// The site is only left over from a part that is off.
    Leftover,
    /// The site needs it, and a user can bring their own.
    Needed,
    /// The site needs it, and a user is unlikely to bring their own.
    Essential,
    /// The API server refuses the object without it, so it matters unless exploration left out the value for it.
    Required,
}

impl Lack {
    pub fn of_kinds(kinds: &[&str], weight: Weight) -> Self {
        Self { marks: kinds.iter().map(|kind| format!("kind: {kind}")).collect(), content: None, weight }
    }

    pub fn of_pods() -> Self {
        Self::of_kinds(&["Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"], Weight::Leftover)
    }

    /// A key, port, volume or variable of this name.
    pub fn of_name(name: &str, weight: Weight) -> Self {
        Self { marks: vec![name.to_owned()], content: None, weight }
    }
}
