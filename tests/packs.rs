//! The committed packs, and the reader on sound and damaged text.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod shipped;

use std::collections::BTreeSet;
use std::rc::Rc;

use knownafter::addr::{Mode, ProviderSource};
use knownafter::provider::catalog::index::LISTED;
use knownafter::provider::catalog::parse_version;
use knownafter::provider::overlay::{Fact, is_match};
use knownafter::provider::pack::Pack;
use knownafter::provider::schema::{Attribute, Block, Equality, Replacement, Source, Stored};
use knownafter::value::Value;

const MODES: [Mode; 3] = [Mode::Managed, Mode::Data, Mode::Ephemeral];
const SMALL: [&str; 10] =
    ["archive", "cloudinit", "external", "http", "local", "null", "random", "template", "time", "tls"];

fn text(name: &str) -> String {
    shipped::text(&format!("built-in/{name}.pack"))
}

fn read(text: &str) -> Result<Pack, String> {
    Pack::open(text.into(), Vec::new())
}

/// The provider's newest pack.
fn open(name: &str) -> Pack {
    let listed = LISTED.iter().find(|listed| listed.name == name);
    let file = listed.and_then(|listed| Some(listed.pack_file(listed.versions().last()?.0)));
    read(&file.map_or_else(|| text(name), |file| shipped::text(&file))).unwrap()
}

/// Runs `check` on an attribute named like `aws_instance.root_block_device.encrypted`.
fn with_attribute<T>(address: &str, check: impl FnOnce(&Attribute) -> T) -> T {
    let names: Vec<_> = address.split('.').collect();
    let [type_name, blocks @ .., attribute] = &names[..] else { panic!("{address}") };
    let pack = open(type_name.split('_').next().unwrap());
    let top = pack.resource_type(Mode::Managed, type_name).expect(address).block.clone();
    let block = blocks.iter().fold(top, |block, name| block.nested_block(name).expect(address).block.clone());
    check(block.attribute(attribute).expect(address))
}

fn is_decided(block: &Block) -> bool {
    block.attributes.iter().all(|attribute| attribute.replacement != Replacement::Undecided)
}

#[test]
fn every_line_of_every_pack_parses() {
    for (file, pack) in shipped::all_packs().chain(SMALL.map(|name| (name.into(), open(name)))) {
        assert!(pack.provider_block().is_some(), "{file}");
        for mode in MODES {
            for name in pack.type_names(mode) {
                assert!(pack.resource_type(mode, name).is_some(), "{name}");
            }
        }
    }
}

#[test]
fn the_index_lists_every_file_and_each_says_what_it_is() {
    let mut files = vec!["built-in".to_owned(), "index.txt".to_owned()];
    for listed in LISTED.iter() {
        let source = ProviderSource::parse(&format!("{}/{}", listed.namespace, listed.name)).unwrap();
        assert!(shipped::overlay(listed).source == source, "{}", listed.name);
        files.push(listed.overlay_file());
        for (Pack { header, .. }, (version, _)) in shipped::packs_of(listed).zip(listed.versions()) {
            assert!(header.source == source && header.version == version, "{} {version}", listed.name);
            files.push(listed.pack_file(version));
        }
        assert!(listed.versions().map(|(version, _)| parse_version(version)).is_sorted(), "{}", listed.name);
    }
    let on_disk = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/providers")).unwrap();
    let on_disk: BTreeSet<_> = on_disk.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    assert_eq!(on_disk, files.into_iter().collect());
}

/// Whether a type has a fact's attribute, and every other that the fact names.
fn has_all(block: &Block, fact: &Fact) -> bool {
    let clause = fact.clause();
    let mut paths = vec![fact.attribute.to_string()];
    if matches!(&*fact.rule, "owns" | "adds-to" | "adjusts") {
        let named = clause.words.split(' ').skip(1).filter(|word| *word != "as" && !word.starts_with('!'));
        paths.extend(named.flat_map(|keys| keys.split(',')).map(|key| key.replace("*/", "")));
    }
    let around = fact.attribute.rsplit_once('.').map_or(String::new(), |(blocks, _)| format!("{blocks}."));
    paths.extend(clause.tested().map(|path| format!("{around}{path}")));
    // A path may go on into a map, or into an attribute that holds objects.
    let is_inside = |path: &str| path.split_once('.').is_some_and(|(first, _)| block.attribute(first).is_some());
    paths.iter().all(|path| path == "-" || block.member_at(path).is_some() || is_inside(path))
}

#[test]
fn the_facts_for_check_are_whole() {
    for listed in LISTED.iter() {
        let overlay = shipped::overlay(listed);
        let thing = |fact: &Fact| fact.clause().words.split(' ').next().map(String::from);
        let owned: Vec<_> = overlay.facts().filter(|(_, it)| it.rule == "owns").map(|(_, it)| thing(it)).collect();
        for (pattern, fact) in overlay.facts() {
            assert_eq!(fact.clause().bad_pattern(), None, "{pattern}");
            assert!(
                !matches!(&*fact.rule, "adds-to" | "adjusts") || owned.contains(&thing(fact)),
                "nothing owns what {pattern} adds to"
            );
            assert!(fact.rule != "drifts" || fact.clause().advice.ends_with('.'), "{pattern} has no advice");
        }
    }
}

#[test]
fn every_fact_of_an_overlay_has_a_known_rule_and_names_something_in_a_pack() {
    let mut strays = Vec::new();
    for listed in LISTED.iter() {
        let (overlay, packs) = (shipped::overlay(listed), Vec::from_iter(shipped::packs_of(listed)));
        assert_eq!(overlay.unknown_rule(), None, "{}", listed.name);
        for (pattern, fact) in overlay.facts().filter(|(pattern, _)| *pattern != "*") {
            let is_in = |(pack, mode): (&Pack, Mode)| {
                let mut names = pack.type_names(mode).filter(|name| is_match(pattern, mode, name));
                let settings = pack.provider_block().filter(|_| pattern == "provider");
                settings.is_some_and(|block| block.member(&fact.attribute).is_some())
                    || names.any(|name| has_all(&pack.resource_type(mode, name).unwrap().block, fact))
            };
            if !packs.iter().rev().flat_map(|pack| MODES.map(|mode| (pack, mode))).any(is_in) {
                strays.push(format!("{pattern} {} {} {}", fact.attribute, fact.rule, fact.clause().words));
            }
        }
    }
    assert_eq!(strays, Vec::<String>::new());
}

#[test]
fn nearly_every_type_has_all_its_top_level_attributes_decided() {
    // Helm's one type has an argument that only its overlay decides: tests/providers/versions.test.mjs checks that.
    let listed =
        shipped::all_packs().filter(|(file, _)| !file.starts_with("helm-")).map(|(file, pack)| (file, pack, 97));
    for (file, pack, percent) in listed.chain(SMALL.map(|name| (name.into(), open(name), 100))) {
        let types: Vec<_> = pack.type_names(Mode::Managed).collect();
        let decided = types.iter().filter(|name| is_decided(&pack.resource_type(Mode::Managed, name).unwrap().block));
        assert!(decided.count() * 100 >= types.len() * percent, "{file}");
    }
}

#[test]
fn replacement_is_as_the_providers_document_it() {
    let always = "aws_instance.ami aws_instance.root_block_device.encrypted aws_instance.ebs_block_device.device_name
        aws_vpc.cidr_block aws_security_group.description azurerm_resource_group.location google_storage_bucket.name
        google_project_iam_member.condition.title kubernetes_namespace_v1.metadata.name helm_release.namespace
        null_resource.triggers local_file.file_permission tls_cert_request.private_key_pem random_pet.keepers";
    let never =
        "aws_vpc.tags aws_instance.instance_type aws_instance.root_block_device.volume_size aws_iam_policy.policy
        azurerm_subnet.address_prefixes google_storage_bucket.labels kubernetes_namespace_v1.metadata.labels
        helm_release.values time_sleep.create_duration tls_self_signed_cert.early_renewal_hours";
    let conditional = "aws_instance.user_data aws_vpc.instance_tenancy aws_vpc_security_group_ingress_rule.cidr_ipv6
        azurerm_storage_account.account_replication_type google_compute_disk.size kubernetes_secret_v1.data";
    let lists = [(always, Replacement::Always), (never, Replacement::Never), (conditional, Replacement::Conditional)];
    for (addresses, wanted) in lists {
        for address in addresses.split_whitespace() {
            assert_eq!(with_attribute(address, |attribute| attribute.replacement), wanted, "{address}");
        }
    }
}

#[test]
fn conditions_say_what_replaces() {
    with_attribute("aws_instance.user_data", |attribute| {
        let switch = attribute.facts.condition.as_ref().unwrap().switch.as_deref();
        assert_eq!(switch, Some("user_data_replace_on_change"));
    });
    with_attribute("google_compute_disk.size", |attribute| {
        let condition = attribute.facts.condition.as_ref().unwrap();
        assert_eq!((condition.forward, condition.backward), (Replacement::Never, Replacement::Always));
    });
    with_attribute("azurerm_storage_account.account_replication_type", |attribute| {
        let pairs = &attribute.facts.condition.as_ref().unwrap().pairs;
        assert!(pairs.contains(&("LRS".into(), "ZRS".into())) && !pairs.contains(&("LRS".into(), "GRS".into())));
    });
}

#[test]
fn unset_attributes_have_their_planned_values() {
    let cases = [
        ("aws_security_group.description", Some(Value::string("Managed by Terraform"))),
        ("aws_instance.root_block_device.delete_on_termination", Some(Value::bool(true))),
        ("local_file.file_permission", Some(Value::string("0777"))),
        ("aws_vpc.arn", None),
    ];
    for (address, wanted) in cases {
        assert!(with_attribute(address, |attribute| attribute.when_unset == wanted), "{address}");
    }
    assert!(with_attribute("aws_vpc.tags", |attribute| attribute.when_unset.as_ref().is_some_and(Value::is_null)));
    with_attribute("aws_vpc.region", |region| assert_eq!(region.facts.source, Some(Source::Provider("region".into()))));
}

#[test]
fn rarer_facts_are_read() {
    with_attribute("aws_instance.instance_type", |a| assert!(a.facts.resets.contains(&"public_ip".into())));
    with_attribute("aws_iam_policy.policy", |a| assert_eq!(a.facts.equality, Some(Equality::JsonLayout)));
    with_attribute("google_storage_bucket.location", |a| assert_eq!(a.facts.stored, Some(Stored::Upper)));
    with_attribute("archive_file.output_md5", |a| assert!(a.facts.volatile));
    with_attribute("local_file.sensitive_content", |a| assert!(a.sensitive && a.facts.deprecated));
    with_attribute("aws_db_instance.password_wo", |a| assert!(a.write_only));
    with_attribute("helm_release.set", |a| assert!(a.nested.is_some()));
    let aws = open("aws");
    let instance = aws.resource_type(Mode::Managed, "aws_instance").unwrap();
    assert!(instance.legacy_sdk && instance.schema_version == 2);
    let root = instance.block.nested_block("root_block_device").unwrap();
    assert!(root.computed && root.max_items == 1);
    assert!(Rc::ptr_eq(&instance, &aws.resource_type(Mode::Managed, "aws_instance").unwrap()));
    assert!(aws.functions().contains(&"arn_parse"));
    assert!(aws.resource_type(Mode::Ephemeral, "aws_instance").is_none());
}

#[test]
fn a_checkout_with_a_bom_and_crlf_reads_the_same() {
    let pack = read(&format!("\u{feff}{}", text("tls").replace('\n', "\r\n"))).unwrap();
    assert_eq!(pack.header.version, open("tls").header.version);
    assert!(pack.type_names(Mode::Managed).all(|name| pack.resource_type(Mode::Managed, name).is_some()));
}

#[test]
fn other_text_is_refused_with_the_cause() {
    let whole = text("tls");
    for (text, cause) in [("", "not a provider pack"), ("<html>", "not a provider pack"), (&whole[..900], "cut short")]
    {
        assert!(read(text).err().unwrap().contains(cause), "{text}");
    }
}

#[test]
fn a_damaged_line_costs_only_its_own_type() {
    let (deep_type, deep_block) = (format!("a:{}s;o", "L".repeat(100_000)), "a:O;B { ".repeat(100_000));
    let damaged = ["a:O;B @loop", "a:O;B @lost", "a:O;B {", "b:s;o a:s;o", "a:n;o;=\"x\"", "a:s;B", "a:é;o", "a:(b;o"];
    for fields in damaged.into_iter().chain([deep_type.as_str(), &deep_block]) {
        let text =
            format!("pack 2 a/x 1.0.0\nblock loop a:O;B @loop\nresource bad 0 {fields}\nresource ok 0 a:s;o\nend\n");
        let pack = read(&text).unwrap();
        assert!(pack.resource_type(Mode::Managed, "bad").is_none(), "{fields:.40}");
        assert!(pack.resource_type(Mode::Managed, "ok").is_some());
    }
}

#[test]
fn random_damage_never_panics() {
    let sound: Vec<char> = text("tls").chars().collect();
    let junk: Vec<char> = " \n:;={}@()?!-,\"é0LO".chars().collect();
    let mut seed = 1u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % bound
    };
    let mut refused = 0;
    for _ in 0..500 {
        let mut damaged = sound.clone();
        for _ in 0..8 {
            damaged[below(sound.len())] = junk[below(junk.len())];
        }
        let Ok(pack) = read(&String::from_iter(damaged)) else { continue };
        for mode in MODES {
            refused += pack.type_names(mode).filter(|name| pack.resource_type(mode, name).is_none()).count();
        }
    }
    assert!(refused > 0, "the damage never reached the parser");
}
