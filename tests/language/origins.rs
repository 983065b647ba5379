use std::collections::BTreeSet;

use knownafter::value::Trace;

use crate::scope::with_samples;

/// The sample names that the value of `text` rests on.
pub fn sources(text: &str) -> String {
    with_samples("1.15", |context, names| {
        let value = names.evaluate(context, text).unwrap();
        let (mut found, mut open) = (BTreeSet::new(), vec![context.provenance.gather(&value)]);
        while let Some(origin) = open.pop() {
            match context.provenance.get(origin) {
                Some(Trace::Assumed { what, .. }) => drop(found.insert(what.to_string())),
                Some(Trace::Both(a, b) | Trace::Within { container: a, element: b }) => open.extend([a, b]),
                _ => {}
            }
        }
        Vec::from_iter(found).join(" ")
    })
}

#[test]
fn a_known_value_rests_on_all_that_it_was_computed_from() {
    for (text, expected) in [
        (r#""${a}-${b}""#, "a b"),
        ("yes ? a : b", "a yes"),
        ("pair[a]", "a pair"),
        ("[a, b][1]", "b"),
        ("{ (a) = b }", "a b"),
        ("[for v in pair : 1 if yes]", "pair yes"),
        ("[a] == [b]", "a b"),
        ("yes || u_bool", "yes"),
        ("try(pair.c, b)", "b pair"),
        ("can(pair.c)", "pair"),
        ("[{ id = a }, { id = b }][*].id", "a b"),
    ] {
        assert_eq!(sources(text), expected, "{text}");
    }
}

#[test]
fn an_unknown_rests_only_on_what_made_it_unknown() {
    for (text, expected) in [
        (r#""${a}-${u}-${u2}""#, "u u2"),
        ("yes ? u : u2", "u"),
        ("u_bool ? a : b", "u_bool"),
        ("[a, u2][u == \"\" ? 0 : 1]", "u"),
        ("pair[u]", "u"),
        ("u_map[a]", "u_map"),
        ("{ (u) = u2, (a) = b }", "u"),
        ("[for v in pair : u2 if u_bool]", "u_bool"),
        ("[for v in u_map : a]", "u_map"),
        ("[a, u] == [a, b]", "u"),
        ("yes && u_bool", "u_bool"),
        ("try([a, u], b)", "u"),
        ("tolist(toset([a, u]))", "u"),
    ] {
        assert_eq!(sources(text), expected, "{text}");
    }
}
