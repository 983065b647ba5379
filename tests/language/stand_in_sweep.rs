//! Every recorded expression over the prelude's unknown locals, with stand-ins for those locals instead.

use knownafter::eval::Context;
use knownafter::value::{Marks, Value};

use crate::scope::{Names, with_samples};

const LOCALS: [(&str, [&str; 3]); 9] = [
    ("u_string", [r#""a""#, r#""""#, r#""1""#]),
    ("u_number", ["0", "1", "-2.5"]),
    ("u_bool", ["true", "false", "true"]),
    ("u_list", [r#"tolist(["a"])"#, "compact([])", r#"tolist(["b", "", "b"])"#]),
    ("u_set", [r#"toset(["a"])"#, "toset(compact([]))", r#"toset(["b", "1"])"#]),
    ("u_map", [r#"tomap({ a = "a" })"#, "zipmap(compact([]), compact([]))", r#"tomap({ a = "1", b = "" })"#]),
    ("s_string", [r#"sensitive("hunter2")"#; 3]),
    ("s_number", ["sensitive(7)"; 3]),
    ("s_list", [r#"sensitive(tolist(["a", "b"]))"#; 3]),
];

fn prelude(context: &Context, choice: usize, marks: Marks) -> Names {
    let locals = LOCALS.map(|(name, texts)| {
        let value = Names::default().evaluate(context, texts[choice]).unwrap();
        (name.into(), if name.starts_with("u_") { value.marked(marks) } else { value })
    });
    Names(vec![("local".into(), Value::object(locals.into()))])
}

/// Whether `real` has the same content wherever `made` does not say that it is made up.
fn agrees(made: &Value, real: &Value) -> bool {
    made.is_stand_in()
        || if made.is_empty() {
            made == real || (made.depth() > 0 && real.depth() > 0 && real.is_empty())
        } else {
            made.len() == real.len()
                && made.steps().all(|(step, part)| real.child(&step).is_some_and(|real| agrees(part, real)))
        }
}

#[test]
fn what_is_not_marked_does_not_depend_on_the_stand_ins() {
    let folder = std::fs::read_dir("tests/conformance/expressions").unwrap().map(|entry| entry.unwrap().path());
    let tables = folder.filter(|path| path.extension().is_some_and(|extension| extension == "expr"));
    let text: String = tables.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let (mut checked, mut wrong) = (0, Vec::new());
    for line in text.lines().filter(|line| line.contains("local.u_") && !line.contains("u_any")) {
        let results = |marks| {
            with_samples("1.15", |context, _| {
                [0, 1, 2].map(|choice| prelude(context, choice, marks).evaluate(context, line))
            })
        };
        let reals: Vec<_> = results(Marks::NONE).into_iter().flatten().collect();
        // A mistake in the body of a loop is reported although a real, empty collection would have hidden it.
        if reals.len() == 1 && line.contains("for ") {
            continue;
        }
        checked += reals.len();
        for made in results(Marks::STAND_IN) {
            if let Some(real) = reals.iter().find(|real| !made.as_ref().is_ok_and(|made| agrees(made, real))) {
                let made = made.map_or_else(|errors| errors[0].summary.to_string(), |made| made.brief());
                wrong.push(format!("{line} gave {made}, but can be {}", real.brief()));
                break;
            }
        }
    }
    assert!(wrong.is_empty() && checked > 300, "{} of {checked}:\n{}", wrong.len(), wrong.join("\n"));
}
