use crate::scope::{evaluate, outcome, with_samples};

#[test]
fn an_error_points_at_the_part_at_fault_and_shows_the_values() {
    for (text, place, value, detail) in [
        ("1 + a", "a", r#"a is "a""#, "a number is required"),
        ("upper(pair.c)", ".c", r#"pair is { "a" = 1, "b" = 2 }"#, r#"no attribute "c""#),
        ("{ name = 1 }.nmae", ".nmae", "", r#"Did you mean "name"?"#),
        ("[1][pair.b]", "[pair.b]", "pair.b is 2", "index 2 is past"),
        ("[pair].a", ".a", r#"pair is { "a" = 1, "b" = 2 }"#, "[*].a"),
        ("uper(1)", "uper", "", r#"Did you mean "upper"?"#),
        ("[for v in [1, null] : v + 1]", "v + 1", "v is null", "null"),
        ("true ? [1] : 1", "[1] : 1", "", "tuple([number]) and number"),
        ("try([][0], {}.a)", "try([][0], {}.a)", "", "Argument 2: Unsupported attribute"),
    ] {
        let errors = evaluate(text).unwrap_err();
        let [error] = &errors[..] else { unreachable!("{text}: {errors:?}") };
        let span = error.span.unwrap();
        assert_eq!(&text[span.start as usize..span.end as usize], place, "{text}");
        assert_eq!(error.values.join("; "), value, "{text}");
        assert!(error.detail.contains(detail), "{text}: {}", error.detail);
    }
}

#[test]
fn each_mistake_is_reported_once() {
    for (text, count) in [
        ("[for v in [1, 2, 3] : v.a]", 1),
        ("upper(lower([][0])).a[1] + 1", 1),
        ("[[][0], {}.a]", 2),
        ("try(first, second)", 2),
    ] {
        assert_eq!(evaluate(text).unwrap_err().len(), count, "{text}");
    }
}

#[test]
fn no_message_shows_a_hidden_value() {
    for text in [
        "secret + 1",
        "copy.a",
        "pair[secret]",
        "{ hunter3 = 1 }[secret] + [copy]",
        "secrets.hunter",
        "yes ? secrets : 1",
        "convert(secrets, map(number))",
        "[for k, v in secrets : pair[k]]",
        "[for v in secrets : tonumber(v)]",
        "[for v in secrets : lookup(pair, v)]",
        "[for k, v in secrets : convert({ (k) = v }, map(number))]",
        "{ for v in [secret, secret] : v => 1 }",
        "try(pair[secret])",
        "[secrets][*].hunter",
    ] {
        let errors = format!("{:?}", evaluate(text).unwrap_err());
        assert!(!errors.contains("hunter2"), "{text}: {errors}");
    }
}

#[test]
fn release_0_11_refuses_a_dot_into_an_unknown_map_and_keeps_the_place() {
    assert!(outcome("0.11", "u_map.key").contains("does not have attribute"));
    for text in [r#"u_map["key"]"#, r#"lookup(u_map, "key")"#] {
        assert_eq!(outcome("0.11", text), "(known after apply)");
    }
    with_samples("0.11", |context, names| {
        names.evaluate(context, "[1, u_map.key]").unwrap_err();
        let [(span, map)] = &context.dotted_keys.borrow()[..] else { unreachable!() };
        assert_eq!((span.start, span.end, map.is_unknown()), (4, 13, true));
    });
}
