use knownafter::value::Marks;

use crate::scope::{evaluate, outcome};

fn is_known_and_marked(text: &str, mark: Marks) -> bool {
    evaluate(text).is_ok_and(|value| value.is_wholly_known() && value.deep_marks().intersects(mark))
}

#[test]
fn our_marks_reach_everything_computed_from_them() {
    for form in [
        r#""a-${X}""#,
        r#"X == "x" ? 1 : 2"#,
        r#""%{if X == "q"}a%{endif}""#,
        r#"[for v in [1] : v if X == "q"]"#,
        r#"{ for v in [1] : X => v }"#,
        r#"{ (X) = 1 }"#,
        r#"{ x = 1, hunter2 = 2 }[X]"#,
        r#"[1, 2][X == "" ? 0 : 1]"#,
        r#"true || X == """#,
        r#"toset([X])"#,
        r#"can(X)"#,
        r#"try(tonumber(X), 1)"#,
        r#"can(tonumber(X))"#,
        r#"[{ a = X }][*].a"#,
        r#"convert({ a = X }, map(string))"#,
    ] {
        assert!(is_known_and_marked(&form.replace('X', "made"), Marks::STAND_IN), "{form}");
        assert!(is_known_and_marked(&form.replace('X', "copy"), Marks::CONCEALED), "{form}");
    }
}

#[test]
fn what_does_not_rest_on_a_stand_in_is_not_marked() {
    for text in ["true ? a : made", "[a, made][0]", "{ p = made, q = 1 }.q", "try(a, made)", "[for v in [made] : 1]"] {
        assert_eq!(evaluate(text).unwrap().deep_marks(), Marks::NONE, "{text}");
    }
}

#[test]
fn an_error_that_only_a_stand_in_caused_gives_another() {
    for text in [
        "made_map.missing",
        r#"made_map["missing"]"#,
        "made_map.missing + 1",
        "made_list[5]",
        "pair[made]",
        "[][made_number]",
        "made + 1",
        "!made",
        "made ? 1 : 2",
        "made_number / made_number",
        "made_null.a.b",
        "made_null[0]",
        "made_null + 1",
        "made_null ? 1 : 2",
        r#""a${made_null}""#,
        "[for v in made_null : v]",
        "{ (made_null) = 1 }",
        "{ for v in made_list : v => 1 }",
        "made_bool ? [][0] : 1",
        "made_bool && [][0]",
        "[for v in [null] : v.a if made_bool]",
        "jsondecode(made).a[0].b",
        "made_any.a[0].b",
        "made_any * 2",
        "made_any && true",
        "made_any[*].id",
        "[for k, v in made_any : v.id if v.enabled]",
        "{ for i, v in made_any : i => i + 1 }",
        "concat(made_any, [1])",
        "merge(made_any, pair)",
        "max(made_any...)",
        "max(keys(made_map)...)",
        "merge(keys(made_map)...)",
        "issensitive(made)",
        "yes ? made_any : []",
        "yes ? { a = made_any } : { a = [1] }",
        "tolist([made_any, [1]])",
        "convert(made_any, object({ a = list(number) })).a[0] + 1",
        "convert(made_map, object({ a = string }))",
        "try(made_map.missing, 1)",
        "provider::declared::anything(1).region",
    ] {
        assert!(is_known_and_marked(text, Marks::STAND_IN), "{text}: {}", outcome("1.15", text));
    }
}

#[test]
fn a_mistake_that_no_real_value_would_cure_is_still_reported() {
    for (text, summary) in [
        ("made.attribute", "Unsupported attribute"),
        ("made[0]", "Invalid index"),
        ("made_list + 1", "Invalid operand"),
        (r#""a${made_map}""#, "Invalid template interpolation value"),
        ("[for v in made : v]", "Iteration over non-iterable value"),
        ("[made, pair.c]", "Unsupported attribute"),
        ("made_bool ? 1 : []", "Inconsistent conditional result types"),
        ("made_bool ? undeclared : 1", "Undeclared"),
    ] {
        assert_eq!(outcome("1.15", text), summary, "{text}");
    }
}

#[test]
fn a_providers_function_waits_for_unknown_arguments() {
    assert!(evaluate("provider::declared::anything([u])").unwrap().is_unknown());
}
