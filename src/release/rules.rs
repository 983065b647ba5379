//! The one table of behaviours that differ between releases.

use super::{FIRST, NEVER, Releases};

macro_rules! rules {
    ($($name:ident: $releases:expr, $description:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rule { $(#[doc = $description] $name,)* }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$name,)*];

            pub(super) const fn releases(self) -> &'static Releases {
                const TABLE: &[Releases] = &[$($releases,)*];
                &TABLE[self as usize]
            }

            /// One sentence on what the releases that have this rule do.
            pub fn description(self) -> &'static str {
                [$($description,)*][self as usize]
            }
        }
    };
}

rules! {
    // When a data source is read.
    RefreshPhase: Releases::before((0, 14, 0)),
        "Data sources are read in a refresh phase, against the old objects, before anything is planned.";
    DependsOnAlwaysDefers: Releases::before((0, 13, 0)),
        "A data source with depends_on is deferred in every plan, whether or not anything is pending.";
    ImpureFunctionsRunEarly: Releases::before((0, 12, 0)), "timestamp() and its like are called during refresh and plan.";
    UnknownCountFailsRefresh: Releases::before((0, 12, 0)), "A count that is unknown during refresh fails the plan.";
    RefreshNeedsInstances: Releases::between((0, 13, 0), (0, 14, 0)),
        "A resource's count, or a module call's count or for_each, that is unknown during refresh fails the plan.";
    OnlyNamedInstancesDefer: Releases::between((0, 12, 0), (0, 13, 0)),
        "A refreshed result is kept, whatever its arguments have become, unless the block names an instance that changes.";
    SkippedReadShowsArguments: Releases::between((0, 12, 0), (0, 13, 0)),
        "During refresh, the known arguments of a data source that was not read can be used.";
    ReadsInPlanPhase: Releases::between((0, 13, 0), (0, 14, 0)),
        "A data source whose arguments differ from its refreshed result is read again during plan, and listed as <=.";
    SkippedReadIsDropped: Releases::between((0, 13, 0), (0, 14, 0)),
        "During refresh, a data instance that was not read is missing from its list or map, and a block with no instances is unknown.";
    ListedReadIsPending: Releases::between((0, 13, 0), (0, 13, 4)),
        "A data source that is listed as <= counts as a pending change.";
    DirectReferenceDefers: Releases::since((0, 14, 0)),
        "A data block that mentions a resource with a pending change is deferred, even if the value is known.";
    WatchesAreTransitive: Releases::between((0, 13, 0), (1, 1, 0)),
        "A data source also waits for everything upstream of the resources and data sources that it depends on.";
    SiblingInstancesAreIgnored: Releases::since((0, 15, 1)),
        "A change in another instance of a data source's own module does not defer it.";
    ConditionsWatchUpstream: Releases::since((1, 2, 0)),
        "A data source with a precondition or postcondition waits for every resource upstream, by any route.";
    IndexedDependsOnCounts: Releases::since((1, 6, 0)),
        "An index in depends_on is dropped and the whole module or resource counts; without this rule the entry watches nothing.";
    WholeModuleBringsDependsOn: Releases::since((1, 6, 0)),
        "A data block that refers to a module call as a whole also waits for what that call's depends_on names.";
    DestroyPlansFirst: Releases::since((0, 15, 0)), "A destroy plan first reads what an ordinary plan would read.";
    DestroySkipsEmptyState: Releases::since((1, 3, 4)), "A destroy plan on an empty state reads nothing.";

    // The planner.
    ApplyOrderIsChecked: Releases::since((1, 2, 0)),
        "A plan fails with a cycle if its changes could not be applied in any order.";
    RemovalsGoFirst: Releases::before((0, 13, 0)),
        "An instance that is dropped is destroyed before anything that refers to its block is changed.";
    ApplySkipsUnusedBlocks: Releases::before((1, 10, 0)).opentofu_since(FIRST),
        "A targeted apply makes only the changes that a changing target waits for.";
    MovesAreListed: Releases::since((1, 1, 0)), "Adding or removing count is listed as a move.";
    ModulesMoveWithCount: Releases::since(NEVER).opentofu_since((1, 11, 0)),
        "A module's objects move by themselves when its call gains or loses count.";
    ForgetsBeforeCreating: Releases::since(NEVER).opentofu_since((1, 12, 0)),
        "With destroy = false, a replacement forgets the old object before it creates the new one.";
    DestroyIsStored: Releases::since(NEVER).opentofu_since((1, 12, 0)),
        "The state remembers destroy = false, which so outlasts its block.";
    MovesAcrossTypes: Releases::since((1, 8, 0)).opentofu_since((1, 10, 0)),
        "A moved block may change a resource's type, if the provider allows it.";
    SensitiveOutputsAreChecked: Releases::since((0, 14, 0)),
        "A root output that holds a sensitive value must be declared sensitive.";
    SensitiveOutputsSpread: Releases::since((0, 14, 0)), "A module's sensitive output is sensitive where it is used.";
    SchemaSecretsSpread: Releases::since((0, 15, 0)),
        "An attribute that a provider declares sensitive is sensitive where it is used.";
    ReplacementsDropSecrets: Releases::since((1, 8, 0)),
        "While an instance is planned to be replaced, what its provider declares sensitive is not so where it is used.";
    CreateFirstIsListed: Releases::since((0, 12, 0)), "A plan shows which replacements create before they destroy.";
    IgnoredKeysMustExist: Releases::between((0, 12, 0), (0, 14, 0)),
        "ignore_changes does not cover a map key that is added or removed.";
    DeleteReasons: Releases::since((1, 1, 0)), "A plan says why it deletes an object.";
    ReadReasons: Releases::since((1, 2, 0)), "A plan says why it defers a read.";
    ImportKeysAreChecked: Releases::since((1, 10, 0)), "An import's key is checked against its resource before planning.";
    HiddenImportIds: Releases::since((1, 15, 0)), "An import's id may be sensitive or ephemeral.";
    FirstImportWording: Releases::before((1, 7, 0)).opentofu_since(NEVER), "A missing import target has its first wording.";
    ResourcesAreLists: Releases::before((0, 12, 0)),
        "Every resource is a list of instances, and its bare name means the first.";
    CountIndexEverywhere: Releases::before((0, 12, 0)), "count.index is 0 in a block without count.";
    EmptyRefreshCountsInstances: Releases::before((0, 12, 0)), "A refresh evaluates a resource's count although there is no state.";
    RefreshListsOnlyReads: Releases::before((0, 12, 0)),
        "During refresh, a list of data instances holds only those that were read, unless none was.";
    RefreshShowsDroppedInstances: Releases::between((0, 12, 0), (0, 14, 0)),
        "During refresh, an instance that count or for_each no longer gives can still be referred to.";
    UntargetedInstancesAreMissing: Releases::since((0, 12, 0)),
        "A new instance that -target leaves out is missing from its list or map.";
    OldProviderVersions: Releases::before((0, 12, 0)), "Only the provider versions of the time run, not today's.";
    EphemeralsAreListed: Releases::since(NEVER).opentofu_since((1, 11, 0)), "The JSON plan lists ephemeral resources.";
    EphemeralSchemaSecrets: Releases::since(NEVER).opentofu_since((1, 11, 0)),
        "What a provider declares sensitive in an ephemeral resource is sensitive where it is used.";

    // Blocks and files.
    TerraformData: Releases::since((1, 4, 0)).opentofu_since(FIRST), "The terraform_data resource is built in.";
    FirstSyntax: Releases::before((0, 12, 0)), "Files are in the first HCL syntax, in which every expression is inside a string.";
    BlocksAreMaps: Releases::before((0, 12, 0)), "A map argument may be written as a block, and a block as an argument.";
    QuotedReferences: Releases::before((0, 12, 0)), "The references in depends_on and provider are written in quotes.";
    NamesStartWithDigits: Releases::before((0, 12, 0)), "A block's name may start with a digit.";
    AtlasBlock: Releases::before((0, 12, 0)), "There is an atlas block.";
    FlatIgnorePaths: Releases::before((0, 12, 0)), "ignore_changes takes strings such as \"rule.0.port\" and \"tags.%\".";
    IgnoreWildcard: Releases::before((0, 15, 0)), "ignore_changes may be [\"*\"].";
    UndeclaredValuesWarn: Releases::since((0, 12, 0)), "A value for an undeclared variable in a file gives a warning.";
    ReservedVariableNames: Releases::since((0, 12, 0)), "A variable may not be named like an argument of a module block.";
    ProvisionersAreChecked: Releases::since((0, 12, 0)), "The arguments of provisioners and connections are checked.";
    DataRefusesLifecycle: Releases::between((0, 12, 0), (1, 2, 0)), "A data block may not have a lifecycle block.";
    DataLifecycleIsChecked: Releases::since((1, 2, 0)), "The lifecycle block of a data block takes only conditions.";
    OverridesIgnoreNewBlocks: Releases::since((1, 7, 0)), "An override file's removed and ephemeral blocks are ignored.";
    TofuFiles: Releases::since(NEVER).opentofu_since((1, 8, 0)),
        "A .tofu file is read, and hides the .tf file of the same name.";
    QuotedTypes: Releases::before((0, 15, 0)), "A variable's type may be quoted.";
    ResourceForEach: Releases::since((0, 12, 6)), "A resource takes for_each.";
    ReservedModuleArguments: Releases::since((0, 12, 0)), "count, for_each and depends_on are not a module's variables.";
    ModuleRepetition: Releases::since((0, 13, 0)), "A module block takes count, for_each and depends_on.";
    ProviderSources: Releases::since((0, 13, 0)), "A provider has a source address.";
    OneRequiredProvidersBlock: Releases::since((0, 13, 0)), "A module has at most one required_providers block.";
    ProviderMeta: Releases::since((0, 13, 0)), "A terraform block takes provider_meta blocks.";
    ValidationBlocks: Releases::since((0, 12, 20)), "A variable takes validation blocks.";
    ExperimentalValidation: Releases::before((0, 13, 0)), "A module must opt in to validation blocks.";
    VendorProvisioners: Releases::before((0, 15, 0)), "There are provisioners for Chef, Habitat, Puppet and Salt.";
    NoExperiments: Releases::since((1, 3, 0)), "A module cannot opt in to language experiments.";
    ImportExpressions: Releases::since((1, 6, 0)).opentofu_since(FIRST), "An import's id may be an expression.";
    ImportsInModules: Releases::since((1, 16, 0)), "A called module may have import blocks.";
    IgnoredImportsInModules: Releases::between((1, 15, 0), (1, 15, 9)), "An import block in a called module is ignored, not refused.";
    IsolatedDestroyProvisioners: Releases::since((0, 13, 0)), "A destroy-time provisioner may refer only to its resource.";
    SensitiveVariables: Releases::since((0, 14, 0)), "A variable may be sensitive.";
    ConfigurationAliases: Releases::since((0, 15, 0)), "A module declares the provider configurations that it needs.";
    PassedProvidersAreChecked: Releases::since((0, 15, 0)), "The providers given to a module must be those that it needs.";
    NullableVariables: Releases::since((1, 1, 0)), "A variable takes nullable.";
    MovedBlocks: Releases::since((1, 1, 0)), "A moved block renames an object.";
    CloudBlock: Releases::since((1, 1, 0)), "A terraform block takes a cloud block.";
    ConditionBlocks: Releases::since((1, 2, 0)), "There are preconditions and postconditions.";
    ConditionsMustRefer: Releases::since((1, 2, 0)), "A condition must refer to something in the configuration.";
    ComputedErrorMessages: Releases::since((1, 2, 0)), "A validation's error_message may be any expression.";
    ReplaceTriggers: Releases::since((1, 2, 0)), "A lifecycle block takes replace_triggered_by.";
    ImportAndCheckBlocks: Releases::since((1, 5, 0)), "There are import and check blocks.";
    ImportForEach: Releases::since((1, 7, 0)).opentofu_since((1, 7, 0)), "An import block takes for_each.";
    ImportIdentity: Releases::since((1, 12, 0)).opentofu_since((1, 12, 0)),
        "An import block takes identity in place of id.";
    RemovedBlocks: Releases::since((1, 7, 0)).opentofu_since((1, 7, 0)), "There are removed blocks.";
    RemovedDestroys: Releases::since((1, 7, 0)), "A removed block destroys unless it says destroy = false.";
    RemovedLifecycle: Releases::since((1, 7, 0)).opentofu_since((1, 10, 0)), "A removed block takes lifecycle.";
    RemovedProvisioners: Releases::since((1, 9, 0)).opentofu_since((1, 10, 0)), "A removed block takes provisioners.";
    ValidationSeesOthers: Releases::since((1, 9, 0)).opentofu_since((1, 9, 0)),
        "A variable's validation may refer to other objects.";
    EphemeralBlocks: Releases::since((1, 10, 0)).opentofu_since((1, 11, 0)),
        "There are ephemeral resources, variables and outputs.";
    ActionBlocks: Releases::since((1, 14, 0)), "There are action blocks, and a lifecycle block takes action_trigger.";
    ActionsOnDestroy: Releases::since((1, 16, 0)), "An action can be triggered before or after a destroy.";
    ActionFailureModes: Releases::since((1, 16, 0)), "An action_trigger block takes on_failure.";
    ActionCaller: Releases::since((1, 16, 0)), "In an action, caller is the resource that triggers it.";
    DestroyArgument: Releases::since((1, 16, 0)).opentofu_since((1, 12, 0)), "A resource's lifecycle block takes destroy.";
    ComputedPreventDestroy: Releases::since(NEVER).opentofu_since((1, 12, 0)), "prevent_destroy may be any expression.";
    DataStoreBlock: Releases::since((1, 16, 0)), "terraform_data takes a store block.";
    DeprecatedValues: Releases::since((1, 15, 0)).opentofu_since((1, 10, 0)), "A variable or an output may be deprecated.";
    NoDeprecatedRootOutputs: Releases::since((1, 15, 0)), "An output of the root module may not be deprecated.";
    OutputTypes: Releases::since((1, 15, 0)), "An output takes a type.";
    VariablesInSources: Releases::since((1, 15, 0)).opentofu_since((1, 8, 0)),
        "A module's source and version may use variables and locals.";
    VariablesInBackends: Releases::since(NEVER).opentofu_since((1, 8, 0)), "A backend block may use variables and locals.";
    ConstantVariables: Releases::since((1, 15, 0)), "Only a variable with const = true may be used in a module's source.";
    ConstArgument: Releases::since((1, 15, 0)).opentofu_since((1, 12, 0)), "A variable takes const.";
    WorkspaceInSources: Releases::since(NEVER).opentofu_since((1, 8, 0)), "A module's source may use terraform.workspace.";
    LanguageBlock: Releases::since(NEVER).opentofu_since((1, 12, 0)), "A language block says which OpenTofu a module needs.";
    TerraformConstraintsAreIgnored: Releases::since(NEVER).opentofu_since((1, 12, 0)),
        "A required_version in a .tf file is taken to be about Terraform, and ignored.";
    UnderscoresInNamespaces: Releases::since((1, 16, 0)), "A provider's namespace may hold underscores.";
    EncryptionBlock: Releases::since(NEVER).opentofu_since((1, 7, 0)), "A terraform block takes an encryption block.";
    ProviderForEach: Releases::since(NEVER).opentofu_since((1, 9, 0)), "A provider block with an alias takes for_each.";
    EnabledArgument: Releases::since(NEVER).opentofu_since((1, 11, 0)), "A lifecycle block takes enabled.";

    // Expressions.
    RefinedUnknowns: Releases::since((1, 6, 0)).opentofu_since(FIRST),
        "An unknown value may be known not to be null, to start with a prefix or to have a bounded length.";
    PreciseTry: Releases::since((1, 6, 0)).opentofu_since(FIRST),
        "try and can look at whether their result is known, not at everything that their argument refers to.";
    ShortCircuit: Releases::since((1, 12, 0)).opentofu_since((1, 10, 0)),
        "&& and || are decided by one operand, even if the other is unknown or fails.";
    LooseEquality: Releases::before((0, 12, 0)), "Values of different types are converted before they are compared.";
    MachineArithmetic: Releases::before((0, 12, 0)), "Numbers have 64 bits, and whole numbers divide without a fraction.";
    NumbersAreBools: Releases::before((0, 12, 0)), "true and false are the same as 1 and 0.";
    ListsAreSpliced: Releases::before((0, 12, 0)), "A list inside brackets is spliced in.";
    MixedCollections: Releases::before((0, 12, 0)), "The elements of lists and maps need no type in common.";
    EmptySplatIsStrings: Releases::before((0, 12, 0)), "A splat over no instances is an empty list of strings.";
    DottedKeysNeedKnownMaps: Releases::before((0, 12, 0)), "map.key fails if the map is not known until apply.";
    MarkedConditional: Releases::since((1, 10, 0)).opentofu_since((1, 10, 0)),
        "A conditional is sensitive if its condition is, or the result that is not taken.";
    TypedAttributeByKey: Releases::since((1, 13, 0)),
        "object[\"name\"] on an unknown object has the attribute's type, and fails if there is no such attribute.";
    NullInTransposeBlamesArgument: Releases::since(NEVER).opentofu_since((1, 10, 0)),
        "transpose reports a null as an invalid argument.";
    ConversionsKeepUnknownMarks: Releases::since((1, 10, 0)),
        "tostring and its like keep an unknown value sensitive.";
    NullComparisonIgnoresParts: Releases::since(NEVER).opentofu_since((1, 12, 0)),
        "Comparing with null is sensitive only if the value as a whole is.";
    EagerConditional: Releases::before((0, 12, 0)), "An error in either result of a conditional is reported.";
    MarkedUnknowns: Releases::since((1, 10, 0)).opentofu_since((1, 10, 0)),
        "An unknown result of an operator, an index, a call or a for is already sensitive if an input is.";
    FunctionNamespaceErrors: Releases::since(NEVER).opentofu_since((1, 7, 0)),
        "An unknown function, an unknown namespace and an unknown provider each have their own error.";
    StrictJsonNames: Releases::since((1, 12, 0)).opentofu_since((1, 10, 0)),
        "jsondecode refuses an object that gives one name values of two types.";
    TypedValidation: Releases::since((1, 13, 0)), "During validation, a resource without count or for_each has the type that its schema gives it.";
    OptionalAttributes: Releases::since((1, 3, 0)), "An object type may have optional() attributes with defaults.";
    OptionalByExperiment: Releases::between((0, 14, 0), (1, 3, 0)), "A module may opt in to optional() attributes.";
    UniqueTypeAttributes: Releases::since((1, 6, 0)).opentofu_since(FIRST),
        "An object type may not name one attribute twice.";
    NamespacedFunctions: Releases::since((1, 8, 0)).opentofu_since((1, 7, 0)),
        "A provider's function can be called as provider::NAME::FUNCTION.";
    TemplateStringNeedsReference: Releases::since((1, 9, 0)),
        "The template given to templatestring must be a reference, not text written in the call.";

    // Functions.
    ListAndMapFunctions: Releases::before((0, 15, 0)), "list() and map() build collections.";
    EmptyResultsAreAllowed: Releases::before((0, 12, 0)),
        "list(), map(), coalesce() and coalescelist() give an empty result where they have nothing to give.";
    CallsNeedEverything: Releases::before((0, 12, 0)),
        "A call is unknown if any part of an argument is, even the length of a list of unknown ids.";
    MergeSkipsNulls: Releases::since((0, 13, 0)), "merge() accepts null arguments.";
    MergeOfNullObjects: Releases::since((1, 16, 0)), "merge() accepts arguments that are all null objects.";
    ContainsNull: Releases::since((1, 16, 0)), "contains() can look for null.";
    YamlMergesSequences: Releases::since(NEVER).opentofu_since((1, 12, 0)), "In yamldecode(), << takes a list of mappings.";
    LookupInPartlyKnown: Releases::since((0, 14, 0)), "lookup() answers although another element is unknown.";
    LenientNonsensitive: Releases::since((1, 7, 0)).opentofu_since((1, 7, 0)),
        "nonsensitive() accepts a value that is not sensitive.";
    NegativeElementIndex: Releases::since((1, 10, 0)).opentofu_since((1, 10, 0)),
        "element() counts a negative index back from the end.";
    SensitivityWaits: Releases::since((1, 10, 0)).opentofu_since((1, 11, 0)),
        "issensitive() is unknown for an unknown value that is not yet sensitive.";
    SensitivityAlwaysWaits: Releases::since(NEVER).opentofu_since((1, 11, 0)),
        "issensitive() is unknown even for an unknown value that is already sensitive.";
    FileResultsAreChecked: Releases::since((1, 13, 0)),
        "An apply fails as soon as a file function gives another result than it did during plan.";
    NestedTemplates: Releases::since(NEVER).opentofu_since((1, 7, 0)),
        "A template may render another, and templatestring() may read files and give any type.";

    // Output.
    SchemaSecretsInState: Releases::since((1, 8, 0)).opentofu_since(FIRST),
        "A state may list the attributes that a provider declares sensitive among its sensitive paths.";
    OpenTofuWording: Releases::since(NEVER).opentofu_since(FIRST),
        "The plan text counts forgotten objects, shows them in full, and words a few lines in its own way.";
    OpenTofuErrorWording: Releases::since(NEVER).opentofu_since(FIRST), "Some errors have a summary of OpenTofu's own.";
    EachModeInState: Releases::before((0, 13, 0)), "A state says whether a resource's instances form a list or a map.";
    BareProviderNamesInState: Releases::before((0, 13, 0)),
        "A state names each provider without its source address.";
    PlansSayApplyable: Releases::since((1, 8, 0)), "A JSON plan says whether it can be applied.";
    ActionReasons: Releases::since((0, 15, 2)), "A plan says why it replaces an object.";
}
