//! AWS: `tags_all`, and the data sources that follow from the provider block alone.

use super::{merged, policy_document};
use crate::addr::Mode;
use crate::diag::Diagnostic;
use crate::provider::behaviour::{Request, Results, texts};
use crate::provider::marks::derived_from;
use crate::provider::member::{is_empty_collection, is_zero};
use crate::provider::stand_in::StandInMaker;
use crate::provider::{Planner, Subject};
use crate::value::{Marks, Origin, Type, Value};

/// A region's partition, and the domain of that partition's services.
pub fn partition_of(region: &str) -> (&'static str, &'static str) {
    const BY_PREFIX: [(&str, (&str, &str)); 7] = [
        ("cn-", ("aws-cn", "amazonaws.com.cn")),
        ("us-gov-", ("aws-us-gov", "amazonaws.com")),
        ("us-iso-", ("aws-iso", "c2s.ic.gov")),
        ("us-isob-", ("aws-iso-b", "sc2s.sgov.gov")),
        ("eu-isoe-", ("aws-iso-e", "cloud.adc-e.uk")),
        ("us-isof-", ("aws-iso-f", "csp.hci.ic.gov")),
        ("eusc-", ("aws-eusc", "amazonaws.eu")),
    ];
    BY_PREFIX.into_iter().find(|(prefix, _)| region.starts_with(prefix)).map_or(("aws", "amazonaws.com"), |(_, it)| it)
}

/// What the provider adds to a configuration before it plans.
pub(super) fn derived(planner: &Planner, prior: Option<&Value>, config: &Value) -> Results {
    let mut results = Results::new();
    if matches!(&*planner.schema.name, "aws_security_group" | "aws_default_security_group") {
        for name in ["egress", "ingress"] {
            if let Some(rules) = config.given(name) {
                results.push((name, with_rule_defaults(rules)));
            }
        }
    }
    if &*planner.schema.name == "aws_s3_bucket_lifecycle_configuration" && !planner.schema.legacy_sdk {
        results.extend(
            config.get("rule").map(|rules| ("rule", rules.map_children(&mut |_, rule| with_filter_default(rule)))),
        );
    }
    if &*planner.schema.name == "aws_acm_certificate" {
        results.extend(certificate_names(prior, config).unwrap_or_default());
    }
    let Some(all) = all_tags(planner.subject, config) else { return results };
    let old = prior.and_then(|prior| prior.get("tags_all")).filter(|old| !is_zero(old));
    // The legacy SDK cannot plan a computed map as empty, or as holding only empty strings.
    match planner.schema.legacy_sdk && !all.is_unknown() && all.children().all(is_zero) {
        true if all.is_empty() && old.is_none() => {}
        true if !all.is_empty() && old != Some(&all) => {
            results.push(("tags_all", Value::unknown(all.ty(), Origin::NONE)))
        }
        _ => results.push(("tags_all", all)),
    }
    results
}

/// A certificate counts its own name among the alternatives, and plans a validation record for each,
/// so that `for_each` can use them.
fn certificate_names(prior: Option<&Value>, config: &Value) -> Option<Results> {
    const OTHERS: &str = "subject_alternative_names";
    let own = config.given("domain_name").filter(|own| !own.is_unknown())?;
    // For a new certificate, the provider takes unknown names for none.
    let mut names = match config.given(OTHERS).filter(|others| others.is_wholly_known()) {
        Some(_) => config.each(OTHERS).to_vec(),
        None if prior.is_none() => Vec::new(),
        None => return None,
    };
    names.push(own.clone());
    let names = Value::set(Type::String, names);
    let unknown = || Value::unknown(Type::String, Origin::NONE);
    let record = |name: &Value| {
        let mut fields = vec![("domain_name".into(), name.clone())];
        for field in ["resource_record_name", "resource_record_type", "resource_record_value"] {
            fields.push((field.into(), unknown()));
        }
        Value::object(fields)
    };
    let records = Value::set(record(own).ty(), names.children().map(record).collect());
    let mut results = vec![(OTHERS, names)];
    if prior.is_none() && config.text("validation_method") == Some("DNS") {
        results.push(("domain_validation_options", records));
    }
    Some(results)
}

/// Rules are an attribute of the group, so the pack has no facts about what is inside one.
fn with_rule_defaults(rules: &Value) -> Value {
    rules.map_children(&mut |_, rule| {
        let rule = rule
            .text("protocol")
            .map_or_else(|| rule.clone(), |name| rule.with("protocol", Value::string(&protocol(name))));
        if rule.given("self").is_some() { rule } else { rule.with("self", Value::bool(false)) }
    })
}

/// A filter that says nothing has the empty prefix.
fn with_filter_default(rule: &Value) -> Value {
    let Some(filters) = rule.get("filter") else { return rule.clone() };
    let filters = filters.map_children(&mut |_, filter| match filter
        .children()
        .all(|it| it.is_null() || is_empty_collection(it))
    {
        true => filter.with("prefix", Value::string("")),
        false => filter.clone(),
    });
    rule.with("filter", filters)
}

/// The one spelling of an IP protocol in a security group rule.
pub fn protocol(text: &str) -> String {
    const SPELLINGS: [(&str, &str); 5] = [("all", "-1"), ("1", "icmp"), ("6", "tcp"), ("17", "udp"), ("58", "icmpv6")];
    let text = text.to_ascii_lowercase();
    SPELLINGS.into_iter().find(|(other, _)| *other == text).map_or(text, |(_, usual)| usual.into())
}

/// A default tag that the provider block no longer gives is read back as one of the object's own.
pub(super) fn refreshed_tags(subject: &Subject, object: &Value) -> Option<Value> {
    let (all, own) = (object.given("tags_all")?, object.get("tags")?);
    let expected =
        all_tags(subject, object).filter(|it| !it.is_unknown() && it != all && !subject.provider_config.is_null())?;
    let is_stray = |key: &str| own.get(key).is_none() && expected.get(key) != all.get(key) && !is_ignored(subject, key);
    let strays = merged(&[Some(all)], &is_stray);
    let entries = [object.named("tags"), strays.entries()?].concat();
    (!strays.is_empty()).then(|| Value::map(Type::String, entries).marked(own.marks | strays.marks))
}

fn is_ignored(subject: &Subject, key: &str) -> bool {
    subject.provider_config.each("ignore_tags").iter().any(|block| {
        let listed = |name| block.each(name).iter().filter_map(Value::as_str);
        listed("keys").any(|it| it == key) || listed("key_prefixes").any(|it| key.starts_with(&**it))
    })
}

fn all_tags(subject: &Subject, object: &Value) -> Option<Value> {
    let own = object.get("tags_all").and(object.get("tags"))?;
    let overridden = object.each("override_provider").first().filter(|it| !it.each("default_tags").is_empty());
    let provider = overridden.unwrap_or(subject.provider_config);
    // The provider takes default tags with an unknown part for none at all, and its apply then contradicts its plan.
    let defaults = provider.each("default_tags").first().and_then(|block| block.get("tags"));
    Some(merged(&[defaults.filter(|tags| tags.is_wholly_known()), Some(own)], &|key| !is_ignored(subject, key)))
}

pub(super) fn results(request: &Request) -> Result<Results, Diagnostic> {
    let Request { subject, object, .. } = request;
    if subject.address.resource.mode == Mode::Managed {
        return Ok(all_tags(subject, object).map(|all| ("tags_all", all)).into_iter().collect());
    }
    let named = object.given("name").filter(|_| subject.type_name() == "aws_region");
    let region =
        object.given("region").or(named).or(subject.provider_config.given("region")).filter(|it| it.as_str().is_some());
    // Without a region in the configuration, the provider takes one from its environment.
    let marks = region.map_or(Marks::STAND_IN, derived_from);
    let region = region
        .and_then(Value::as_str)
        .map_or_else(|| StandInMaker::for_arguments(subject, object).fill("{region}", "", 0), |it| it.to_string());
    let (partition, domain) = partition_of(&region);

    let mut results = match subject.type_name() {
        "aws_iam_policy_document" => return policy_document::results(object),
        "aws_arn" => return parsed_arn(object),
        "aws_default_tags" => {
            let defaults = subject.provider_config.each("default_tags").first().and_then(|block| block.get("tags"));
            let (mut results, tags) = (texts(marks, &[("id", partition)]), merged(&[defaults], &|_| true));
            results.push(("tags", tags));
            results
        }
        "aws_partition" => {
            let reversed = domain.rsplit('.').collect::<Vec<_>>().join(".");
            texts(
                marks,
                &[
                    ("id", partition),
                    ("partition", partition),
                    ("dns_suffix", domain),
                    ("reverse_dns_prefix", &reversed),
                ],
            )
        }
        "aws_region" => {
            texts(marks, &[("id", &region), ("name", &region), ("endpoint", &format!("ec2.{region}.{domain}"))])
        }
        // In other partitions the suffix differs from service to service.
        "aws_service_principal" if partition == "aws" => {
            let service = object.text("service_name").unwrap_or_default();
            let (id, name) = (format!("{service}.{region}.{domain}"), format!("{service}.{domain}"));
            texts(marks, &[("id", &id), ("name", &name), ("suffix", domain)])
        }
        _ => Results::new(),
    };
    results.push(("region", Value::string(&region).marked(marks)));
    Ok(results)
}

fn parsed_arn(object: &Value) -> Result<Results, Diagnostic> {
    let arn = object.text("arn").unwrap_or_default();
    let ["arn", partition, service, region, account, resource] = arn.splitn(6, ':').collect::<Vec<_>>()[..] else {
        return Err(invalid_arn());
    };
    let parts = [
        ("partition", partition),
        ("service", service),
        ("region", region),
        ("account", account),
        ("resource", resource),
        ("id", arn),
    ];
    Ok(texts(derived_from(object), &parts))
}

fn invalid_arn() -> Diagnostic {
    Diagnostic::error("Invalid ARN Value", "An ARN has the form arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE.")
}
