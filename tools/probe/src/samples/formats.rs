//! Two strings for each common format, chosen by an attribute's name or by what an error asks for.

/// Words in an attribute's name, words in an error, and two values. `{token}` is the attribute's own token.
/// The first match wins. Dates are far ahead so that nothing expires between two runs.
const FORMATS: &[(&[&str], &[&str], [&str; 2])] = &[
    (&["ipv6_cidr_block", "ipv6_cidr_blocks"], &["ipv6 cidr"], ["2001:db8:1::/56", "2001:db8:2::/56"]),
    (
        &["cidr", "cidrs", "cidr_block", "cidr_blocks", "cidr_range", "address_prefix", "address_prefixes"],
        &["cidr"],
        ["10.1.0.0/16", "10.2.0.0/16"],
    ),
    (
        &["arn", "arns"],
        &["arn"],
        ["arn:aws:iam::123456789012:role/a{token}", "arn:aws:iam::123456789012:role/b{token}"],
    ),
    (
        &["policy", "json", "policy_document"],
        &["json", "invalid character"],
        [
            r#"{"Statement":[{"Action":"s3:a{token}","Effect":"Allow","Resource":"*"}],"Version":"2012-10-17"}"#,
            r#"{"Statement":[{"Action":"s3:b{token}","Effect":"Allow","Resource":"*"}],"Version":"2012-10-17"}"#,
        ],
    ),
    (
        &["tenant_id"],
        &["uuid", "guid"],
        ["aaaaaaaa-0000-4000-8000-000000000001", "bbbbbbbb-0000-4000-8000-000000000002"],
    ),
    (&["rfc3339"], &["rfc3339", "rfc 3339", "parsing time"], ["2098-01-01T00:00:00Z", "2099-01-01T00:00:00Z"]),
    (&[], &["iso8601", "iso 8601"], ["PT1H", "PT2H"]),
    (&[], &["duration"], ["3600s", "7200s"]),
    (&["base64"], &["base64"], ["YWFh", "YmJi"]),
    (&["url", "uri"], &["url", "host"], ["https://a{token}.example.com/a", "https://b{token}.example.com/b"]),
    (&["email"], &["email"], ["a@example.com", "b@example.com"]),
    (&[], &["ipv6"], ["2001:db8::1", "2001:db8::2"]),
    (&["ip", "ip_address"], &["ipv4", "ip"], ["10.1.0.4", "10.1.0.5"]),
    (&["account_id"], &["account id"], ["111111111111", "222222222222"]),
    (&[], &["integer", "parseint", "parsefloat", "atoi", "quantities"], ["1", "2"]),
    (&[], &["boolean", "parsebool"], ["false", "true"]),
];

fn fill(values: [&str; 2], token: &str) -> [String; 2] {
    values.map(|value| value.replace("{token}", token))
}

pub fn by_name(name: &str, token: &str) -> [String; 2] {
    let ends_with = |words: &&str| name.strip_suffix(words).is_some_and(|rest| rest.is_empty() || rest.ends_with('_'));
    let format = FORMATS.iter().find(|(names, ..)| names.iter().any(ends_with));
    fill(format.map_or(["a{token}", "b{token}"], |format| format.2), token)
}

/// Whole words only, so that an attribute named `user_data_base64` does not read as a wish for base64.
pub fn by_error(message: &str, token: &str) -> Option<[String; 2]> {
    let message = message.to_lowercase();
    let words: Vec<_> = message.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let words = format!(" {} ", words.join(" "));
    let format =
        FORMATS.iter().find(|(_, wishes, _)| wishes.iter().any(|wish| words.contains(&format!(" {wish} "))))?;
    Some(fill(format.2, token))
}
