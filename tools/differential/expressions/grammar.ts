// What the generator builds expressions from. `@kind` is a hole for another expression of that kind, and `@same` one
// of the kind being built. Choices are separated by line breaks or by " ¦ ".

export interface Kind {
  /** Written-out values. */
  known: string;
  /** Values from the prelude that are unknown during plan. */
  unknown?: string;
  /** Operators, constructs and calls that give this kind. */
  forms?: string;
}

/** HCL has much `${` and `\`, so the tables are raw text in which `#{` stands for `${`. */
const hcl = (text: TemplateStringsArray): string => text.raw.join("").replaceAll("#{", "${");

/** Forms that give whatever kind their holes have. */
export const GENERIC_FORMS = hcl`
  (@bool ? @same : @same) ¦ (@bool ? @same : @same) ¦ (@bool ? @same : @same) ¦ (@bool ? @same : null)
  [@same, @same][@index] ¦ { a = @same, b = @same }[@key] ¦ { a = @same, b = @any }.a ¦ "#{@same}"
  tolist([@same, @same])[@index] ¦ tomap({ a = @same, b = @same })[@key] ¦ element([@same, @same], @index)
  try(@same, @same) ¦ try(@same) ¦ try(@map.c, @same) ¦ coalesce(@same, @same) ¦ one([@same]) ¦ one(@same[*])
  sensitive(@same) ¦ nonsensitive(@same) ¦ ephemeralasnull(@same) ¦ lookup({ a = @same }, @key, @same)
  [for v in [@same] : v][0] ¦ [for v in [@any] : @same][0] ¦ jsondecode(jsonencode(@same))`;

/** These bring out what a plan does not show of a value: the type of an unknown, its refinements, a part's marks. */
export const PROBES = hcl`
  @same ¦ @same ¦ @same ¦ @same ¦ [@same] ¦ [@same] ¦ [true ? null : @same] ¦ @same == null ¦ issensitive(@same)
  [for v in @collection : issensitive(v)] ¦ length(@collection) ¦ [for v in [@same] : [v, v != null, issensitive(v)]]`;

export const KINDS: Record<string, Kind> = {
  string: {
    known: hcl`"a" ¦ "b" ¦ "" ¦ "abc" ¦ "Hello World" ¦ "a,b,c" ¦ "1" ¦ "true" ¦ " x\n" ¦ "id-" ¦ "é" ¦ "e\u0301x" ¦ "日本語"
      "a/b/c.txt" ¦ "1.5" ¦ "<a&b>" ¦ "x\ty\"z\\" ¦ "ßİǆ" ¦ "👍🏽!" ¦ "l1\nl2\r\n" ¦ local.s_string ¦ tostring(null)`,
    unknown: hcl`local.u_string ¦ "id-#{local.u_string}" ¦ local.u_list[0] ¦ "abc#{local.u_number}"`,
    forms: hcl`
      "#{@string}-#{@string}" ¦ "n#{@number}" ¦ "#{@bool}:#{@string}" ¦ "%{if @bool}#{@string}%{else}x%{endif}"
      "p-%{if @bool}a%{endif}" ¦ "[%{for v in @strings}#{v},%{endfor}]" ¦ "%{for k, v in @map}#{k}=#{v}%{endfor}"
      "%{for v in @set}#{@string}%{endfor}" ¦ @strings[@index] ¦ @map[@key] ¦ @map.a ¦ @object.name ¦ @objects[0].name
      upper(@string) ¦ lower(@string) ¦ title(@string) ¦ chomp(@string) ¦ trimspace(@string) ¦ strrev(@string)
      trim(@string, @string) ¦ trimprefix(@string, @string) ¦ trimsuffix(@string, @string) ¦ indent(@index, @string)
      substr(@string, @whole, @whole) ¦ replace(@string, @string, @string) ¦ replace(@string, "/#{@pattern}/", "<$1>")
      join(@string, @strings) ¦ join(",", @set, @numbers) ¦ format(@format, @any) ¦ format(@format, @number)
      format(@format, @string) ¦ format("x-%s:%v", @string, @any) ¦ format("%s%s", @strings...)
      tostring(@number) ¦ tostring(@bool) ¦ tostring(@string) ¦ tostring(@number / @number) ¦ convert(@number, string)
      tostring(pow(@number, @whole)) ¦ tostring(log(@number, @whole)) ¦ jsonencode(@any) ¦ yamlencode(@any)
      base64encode(@string) ¦ base64decode(base64encode(@string)) ¦ base64decode(@string) ¦ base64gzip(@key)
      urlencode(@string) ¦ textencodebase64(@string, @encoding) ¦ textdecodebase64(base64encode(@string), @encoding)
      md5(@string) ¦ sha1(@string) ¦ sha256(@string) ¦ sha512(@string) ¦ base64sha256(@string) ¦ base64sha512(@string)
      uuidv5("dns", @string) ¦ uuidv5(@string, "a") ¦ basename(@string) ¦ dirname(@string) ¦ pathexpand(@string)
      lookup(@map, @key, @string) ¦ lookup(@map, @key) ¦ element(@strings, @whole) ¦ one(@strings) ¦ one(@set)
      coalesce(@strings...) ¦ formatdate(@layout, @time) ¦ timeadd(@time, @duration) ¦ cidrhost(@cidr, @whole)
      cidrnetmask(@cidr) ¦ cidrsubnet(@cidr, @whole, @whole) ¦ [for t in ["$#{a}!"] : templatestring(t, @map)][0]`,
  },
  number: {
    known:
      "0 ¦ 1 ¦ 2 ¦ 3 ¦ -1 ¦ 10 ¦ 0.5 ¦ -2.25 ¦ 0.1 ¦ 255 ¦ 1e20 ¦ 1234.5678 ¦ 1e-7 ¦ local.s_number ¦ tonumber(null)",
    unknown: "local.u_number ¦ (local.u_bool ? 1 : 3) ¦ length(local.u_list)",
    forms: `
      (@number + @number) ¦ (@number - @number) ¦ (@number * @number) ¦ (@number / 3) ¦ (@number % @number) ¦ (-@number)
      abs(@number) ¦ ceil(@number) ¦ floor(@number) ¦ signum(@number) ¦ min(@number, @number) ¦ max(@numbers...)
      sum(@numbers) ¦ length(@string) ¦ length(@collection) ¦ length(@collection) ¦ index(@strings, @string)
      tonumber(@string) ¦ parseint(@string, 16) ¦ parseint("11", @whole) ¦ pow(@index, @index) ¦ timecmp(@time, @time)
      @numbers[@index] ¦ @object.size ¦ (length(@string) / length("abc"))`,
  },
  bool: {
    known: "true ¦ false ¦ true ¦ false ¦ true ¦ false ¦ sensitive(true) ¦ sensitive(false) ¦ tobool(null)",
    unknown: 'local.u_bool ¦ (local.u_string == "a")',
    forms: `
      (@bool && @bool) ¦ (@bool || @bool) ¦ (@bool && @bool) ¦ (@bool || @bool) ¦ (!@bool) ¦ (@any == @any) ¦ (@any != null)
      (@string == @string) ¦ (@number != @number) ¦ (@strings == @strings) ¦ (@set == @set) ¦ (@map == @map)
      (@nested == @nested) ¦ (@number < @number) ¦ (@number <= @number) ¦ (@number > @number) ¦ (@number >= @number)
      can(@any) ¦ can(regex(@pattern, @string)) ¦ contains(@strings, @string) ¦ contains(@set, @any) ¦ issensitive(@any)
      startswith(@string, @string) ¦ endswith(@string, @string) ¦ strcontains(@string, @string) ¦ tobool(@string)
      alltrue([@bool, @bool]) ¦ anytrue([@bool, @bool]) ¦ alltrue([for v in @strings : v != ""])`,
  },
  strings: {
    known: `[] ¦ ["a"] ¦ ["b", "a", "b"] ¦ tolist(["a", "b"]) ¦ tolist(["", "x", "1"]) ¦ compact([]) ¦ local.s_list
      ["a", null] ¦ convert(null, list(string))`,
    unknown: 'local.u_list ¦ ["a", local.u_string] ¦ tolist([local.u_string, "b"])',
    forms: hcl`
      [@string] ¦ [@string, @string] ¦ tolist([@string, @string]) ¦ tolist(@strings) ¦ tolist(@set) ¦ @strings[*] ¦ @set[*]
      @string[*] ¦ @objects[*].name ¦ @objects.*.name ¦ [for v in @strings : upper(v)] ¦ [for v in @set : v if @bool]
      [for k, v in @map : "#{k}#{v}"] ¦ [for v in @strings : v if v != @string] ¦ [for i, v in @collection : tostring(i)]
      split(@string, @string) ¦ compact(@strings) ¦ concat(@strings, @strings) ¦ concat(@strings, @numbers)
      distinct(@strings) ¦ sort(@strings) ¦ sort(@set) ¦ reverse(@strings) ¦ slice(@strings, @index, @index) ¦ keys(@map)
      keys(@object) ¦ values(@map) ¦ flatten(@nested) ¦ flatten([@strings, @set, @string]) ¦ coalescelist(@strings, @strings)
      formatlist("%s-%v", @strings, @any) ¦ formatlist(@format, @set) ¦ matchkeys(@strings, @strings, @strings)
      regexall("[a-z]", @string) ¦ cidrsubnets(@cidr, @whole, @index) ¦ convert(@collection, list(string)) ¦ @nested[@index]`,
  },
  numbers: {
    known: "[1, 2] ¦ [3] ¦ tolist([10, 9, 0.5]) ¦ toset([2, 1]) ¦ range(3) ¦ []",
    unknown: "[1, local.u_number] ¦ range(local.u_number)",
    forms: `[@number, @number] ¦ range(@whole) ¦ range(@whole, @whole, @whole) ¦ [for v in @numbers : v * 2] ¦ @objects[*].size
      [for v in @numbers : v if v > @number] ¦ reverse(@numbers) ¦ distinct(@numbers) ¦ convert(@strings, list(number))`,
  },
  set: {
    known:
      'toset([]) ¦ toset(["a"]) ¦ toset(["b", "a"]) ¦ toset(["x", "1"]) ¦ toset(local.s_list) ¦ convert(null, set(string))',
    unknown: 'local.u_set ¦ toset([local.u_string]) ¦ toset(["a", local.u_string])',
    forms: `toset(@strings) ¦ toset([@string, @string]) ¦ setunion(@set, @strings) ¦ setintersection(@set, @set)
      setsubtract(@set, @strings) ¦ setunion(@nested...) ¦ convert(@collection, set(string))`,
  },
  map: {
    known: `{} ¦ { a = "x" } ¦ { a = "x", b = "y" } ¦ tomap({ a = "1", c = "2" }) ¦ tomap({ b = local.s_string }) ¦ tomap({})
      sensitive({ a = "s" }) ¦ convert(null, map(string))`,
    unknown: 'local.u_map ¦ { a = local.u_string } ¦ tomap({ a = "x", b = local.u_string })',
    forms: `{ a = @string, b = @string } ¦ { (@string) = @string } ¦ { (@key) = @string, a = "z" } ¦ tomap(@map)
      merge(@map, @map) ¦ merge(@map, null, @map) ¦ merge([@map, @map]...) ¦ zipmap(@strings, @strings)
      { for v in @strings : v => @string } ¦ { for k, v in @map : k => v if @bool } ¦ { for k, v in @set : k => v }
      { for v in @objects : v.name => v.name if v.size > 1 } ¦ convert(@map, map(string)) ¦ convert(@object, map(string))`,
  },
  object: {
    known:
      '{ name = "a", size = 1 } ¦ { name = "b", size = 10 } ¦ { name = null, size = 2 } ¦ { name = "c", size = 2, tags = [] }',
    unknown: "{ name = local.u_string, size = 1 } ¦ convert(local.u_any, object({ name = string, size = number }))",
    forms: `{ name = @string, size = @number } ¦ { name = @string, size = @number, tags = @collection } ¦ merge(@object, @map)
      @objects[@index] ¦ convert(@object, object({ name = optional(string, "d"), size = any, more = optional(list(any)) }))`,
  },
  objects: {
    known: '[] ¦ [{ name = "a", size = 2 }, { name = "b", size = 1 }] ¦ tolist([{ name = "a", size = 1 }])',
    unknown: "convert(local.u_any, list(object({ name = string, size = number })))",
    forms: `[@object, @object] ¦ tolist([@object, @object]) ¦ toset([@object, @object]) ¦ @object[*] ¦ distinct(@objects)
      concat(@objects, @objects) ¦ [for i, v in @strings : { name = v, size = i }] ¦ flatten([@objects, @object])
      csvdecode(@csv) ¦ convert(@objects, list(object({ name = any, size = optional(number, 5) })))`,
  },
  nested: {
    known: '[[]] ¦ [["a"], ["b", "c"]] ¦ tolist([tolist(["a"]), tolist([])]) ¦ [["a"], []]',
    unknown: '[local.u_list, ["a"]] ¦ chunklist(local.u_list, 1)',
    forms: `[@strings, @strings] ¦ [@strings, @set] ¦ tolist([@strings, @numbers]) ¦ toset([@strings, @strings]) ¦ tolist(@nested)
      chunklist(@strings, @index) ¦ setproduct(@strings, @set) ¦ setproduct(@strings, @numbers) ¦ @nested[*][*]
      values(transpose({ a = @strings, b = @strings })) ¦ values({ for v in @strings : upper(v) => v... })`,
  },
  mixed: {
    known:
      'null ¦ [null] ¦ [1, "a", true] ¦ { a = 1, b = [2] } ¦ { a = null } ¦ [{}, { a = 1 }] ¦ tolist([]) ¦ sensitive(null)',
    unknown: "local.u_any ¦ [local.u_any] ¦ { a = local.u_any, b = 1 }",
    forms: `(@bool ? @any : @any) ¦ (@bool ? @collection : @collection) ¦ (@bool ? [@any] : []) ¦ (@bool ? { a = @any } : {})
      [@any, @any] ¦ { a = @any, b = @any } ¦ tolist([@any, @any]) ¦ toset([@any, @any]) ¦ tomap({ a = @any, b = @any })
      tolist([@collection, @collection]) ¦ convert(@any, @type) ¦ convert(@collection, @type) ¦ @any[*] ¦ @any[@any] ¦ @any.a
      merge(@map, @object) ¦ concat(@collection, @collection) ¦ coalesce(@any, @any) ¦ lookup(@object, "name", @any)
      zipmap(["a", "b"], [@any, @any]) ¦ transpose({ a = @strings }) ¦ regex(@pattern, @string) ¦ regexall(@pattern, @string)
      jsondecode(@document) ¦ yamldecode(@document) ¦ yamldecode(yamlencode(@any)) ¦ { for k, v in @collection : k => v... }
      flatten(@any) ¦ values(@object) ¦ reverse(@collection) ¦ slice(@collection, 0, 1) ¦ element(@collection, @whole)
      distinct([@any, @any]) ¦ setunion(@collection, @collection) ¦ contains(@collection, @any) ¦ index(@collection, @any)`,
  },

  // Near misses of one another's types, which is where unification has its corners.
  loose: {
    known: `null ¦ 1 ¦ "a" ¦ true ¦ [] ¦ {} ¦ [1] ¦ ["a", 1] ¦ [null] ¦ { a = 1 } ¦ { a = null } ¦ { b = "x" } ¦ tolist([])
      toset([]) ¦ tomap({}) ¦ tolist([1]) ¦ toset(["a"]) ¦ tomap({ a = true }) ¦ tostring(null) ¦ tolist([null])`,
    unknown: "local.u_any ¦ local.u_list ¦ local.u_set ¦ local.u_map ¦ local.u_string ¦ (local.u_bool ? [1] : [2])",
    forms: `[@loose] ¦ [@loose] ¦ { a = @loose } ¦ { a = @loose } ¦ [@loose, @loose] ¦ { a = @loose, b = @loose } ¦ tolist([@loose])
      toset([@loose]) ¦ tomap({ a = @loose })`,
  },
  unified: {
    known: "[]",
    forms: `(@bool ? @loose : @loose) ¦ (@bool ? [@loose] : [@loose, @loose]) ¦ (@bool ? { a = @loose } : { b = @loose })
      (@bool ? { a = @loose } : { a = @loose }) ¦ (@bool ? tolist([@loose]) : [@loose]) ¦ (@bool ? toset([@loose]) : [@loose])
      (@bool ? tomap({ a = @loose }) : { a = @loose }) ¦ tolist([@loose, @loose]) ¦ toset([@loose, @loose])
      tomap({ a = @loose, b = @loose }) ¦ convert(@loose, @type) ¦ coalesce(@loose, @loose) ¦ (@loose == @loose)
      concat(tolist([@loose]), tolist([@loose])) ¦ setunion([@loose], [@loose]) ¦ setsubtract([@loose], [@loose])
      merge(@loose, @loose) ¦ lookup(tomap({ a = @loose }), @key, @loose) ¦ setproduct([@loose], @loose) ¦ flatten([@loose])
      contains([@loose], @loose) ¦ coalescelist(@loose, @loose) ¦ @loose[*] ¦ @loose[*].a ¦ @loose[@index] ¦ @loose[@key]`,
  },

  index: { known: "0 ¦ 0 ¦ 0 ¦ 1 ¦ 1 ¦ 1 ¦ 2 ¦ sensitive(0)", unknown: "local.u_number" },
  whole: { known: "0 ¦ 1 ¦ 2 ¦ 3 ¦ 4 ¦ 8 ¦ -1 ¦ -3 ¦ 1.5 ¦ local.s_number", unknown: "local.u_number" },
  key: { known: '"a" ¦ "a" ¦ "a" ¦ "b" ¦ "b" ¦ "c" ¦ sensitive("a")', unknown: "local.u_string" },
  pattern: {
    known: hcl`"[a-z]+" ¦ "(a)(b)?" ¦ "(?P<w>\\w+)" ¦ "^$" ¦ "." ¦ "\\s*" ¦ "(?i)h(.)" ¦ "\\pL" ¦ "(" ¦ "\\b" ¦ "[^,]*"`,
    unknown: "local.u_string",
  },
  format: {
    known: `"%s" ¦ "%v" ¦ "%#v" ¦ "%q" ¦ "%d" ¦ "%05d" ¦ "%x" ¦ "%b" ¦ "%t" ¦ "%.2f" ¦ "%e" ¦ "%g" ¦ "%8.3s|" ¦ "%-6v|"
      "%+.0f" ¦ "a-%[1]s%[1]v" ¦ "100%%%v" ¦ "%08.2f" ¦ "% d" ¦ "none" ¦ "%z"`,
    unknown: "local.u_string",
  },
  encoding: { known: '"UTF-8" ¦ "UTF-16LE" ¦ "UTF-16BE" ¦ "ISO-8859-1" ¦ "windows-1252" ¦ "nope"' },
  cidr: {
    known: '"10.0.0.0/16" ¦ "192.168.1.77/24" ¦ "0.0.0.0/0" ¦ "10.0.0.0/31" ¦ "fd00::/48" ¦ "10.0.0.1"',
    unknown: "local.u_string",
  },
  time: {
    known:
      '"2024-02-29T23:59:59Z" ¦ "1999-12-31T00:00:00+05:30" ¦ "2030-07-04T12:05:09.5-08:00" ¦ "2023-02-29T00:00:00Z"',
    unknown: "local.u_string",
  },
  layout: { known: `"YYYY-MM-DD" ¦ "EEE, D MMM YY hh:mm:ss ZZZ" ¦ "H:mm aa 'on' EEEE, MMMM" ¦ "HH AA ZZZZZ Z" ¦ "x"` },
  duration: { known: '"1h" ¦ "-90m" ¦ "1.5s" ¦ "8760h1ms" ¦ "1d" ¦ "0"', unknown: "local.u_string" },
  csv: {
    known: hcl`"name,size\na,1\nb,2" ¦ "name,size" ¦ "name,size\r\n\"x,y\",3\r\n" ¦ "name\na,b" ¦ ""`,
    unknown: "local.u_string",
  },
  document: {
    known: hcl`"{\"a\": [1, null]}" ¦ "[]" ¦ "null" ¦ "1e2" ¦ "\"x\"" ¦ "a: yes\nb: [0x1f, ~]" ¦ "- 1\n- x" ¦ "{" ¦ ""`,
    unknown: hcl`local.u_string ¦ "{#{local.u_string}" ¦ "\"#{local.u_string}"`,
  },
  type: {
    known: `any ¦ string ¦ number ¦ bool ¦ list(any) ¦ set(any) ¦ map(any) ¦ list(list(any)) ¦ map(list(string)) ¦ set(number)
      list(map(any)) ¦ tuple([any, string]) ¦ object({ a = any }) ¦ object({ a = optional(string), b = optional(any, 1) })`,
  },
};

export const COLLECTIONS = ["strings", "numbers", "set", "map", "object", "objects", "nested"];
export const VALUES = ["string", "string", "number", "bool", "mixed", ...COLLECTIONS];
