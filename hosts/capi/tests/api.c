// Tests the C interface on the IR of the example. `.ci/hosts` runs it under AddressSanitizer.
#include "../../../examples/c/ir.h"

#include <stdio.h>

static int failures;
static char said[4096];

#define CHECK(condition)                                                                                               \
  ((condition) ? (void)0 : (void)(failures++, printf("line %d: %s\nmessages: %s\n", __LINE__, #condition, said)))

static void note_message(void *user, const PdlvmMessage *message) {
  const PdlvmLine *line = &message->headline;
  size_t used = strlen(said);
  snprintf(said + used, sizeof said - used, "[%d] %s:%u: %s (%s)\n", message->severity, line->file ? line->file : "",
           line->line, line->text, message->note_count ? message->notes[message->note_count - 1].text : "");
}

static const PdlvmReporter reporter = {note_message, NULL};

static PdlvmPatterns *compile(const char *pdll) {
  return pdlvm_patterns_compile("test.pdll", pdll, strlen(pdll), NULL, &reporter);
}

// The function `return x * 8`, and a matcher for it.
static Function function;
static PdlvmOp *const root = (PdlvmOp *)&function;
static PdlvmOp *product;
static PdlvmMatcher *matcher;

static void start(const PdlvmHost *table) {
  pdlvm_matcher_free(matcher);
  free_function(&function);
  function = (Function){0};
  said[0] = 0;
  Op *x = insert(&function, NULL, (Op){.name = "func.argument", .type = "i32"});
  Op *eight = insert(&function, NULL, (Op){.name = "arith.constant", .type = "i32", .value = "8 : i32"});
  product = (PdlvmOp *)insert(&function, NULL, (Op){.name = "arith.muli", .type = "i32", .operands = {x, eight}});
  insert(&function, NULL, (Op){.name = "func.return", .type = "none", .operands = {(Op *)product}});
  matcher = pdlvm_matcher_new(table, &function, &reporter);
}

// The patterns are freed at once, since the matcher keeps them.
static bool add(const char *pdll, const PdlvmNative *native) {
  PdlvmPatterns *patterns = compile(pdll);
  bool is_added = patterns && pdlvm_matcher_add_patterns(matcher, patterns, native, !!native, &reporter);
  pdlvm_patterns_free(patterns);
  return is_added;
}

static PdlvmStatus run(const PdlvmOptions *options) {
  return pdlvm_matcher_run(matcher, root, options, NULL, &reporter);
}

// Whether the ops between the argument and the return are these.
static bool body_is(const char *expected) {
  char text[512] = "";
  for (Op *op = function.head.next->next; op->next; op = op->next)
    snprintf(text + strlen(text), sizeof text - strlen(text), "%s(%s) ", op->name, op->value ? op->value : op->type);
  return strcmp(text, expected) == 0 || (printf("the body is: %s\n", text), false);
}

static const char shift[] = "Pattern Shift => replace op<arith.muli>(x: Value, constant(c: Attr))\n"
                            "  with op<arith.shli>(x, constant(int_log2(c)));";

static void the_example_keeps_the_rules_for_hosts(void) {
  start(&host);
  PdlvmPatterns *patterns = compile(shift);
  CHECK(pdlvm_check_host(&host, &function, root, patterns, &reporter));
  start(&host);
  PdlvmHost careless = host;
  careless.result = operand;
  CHECK(!pdlvm_check_host(&careless, &function, root, patterns, &reporter) && strstr(said, "rule "));
  pdlvm_patterns_free(patterns);
}

static void describe(void *user, const PdlvmPatternInfo *pattern) {
  sprintf(user, "%s %s %s %s", pattern->name, pattern->root, pattern->creates[0], pattern->creates[1]);
}

static void bytecode_is_stored_loaded_and_run(void) {
  start(&host);
  size_t size;
  PdlvmPatterns *compiled = compile(shift);
  const void *bytes = pdlvm_patterns_bytecode(compiled, &size);
  CHECK(!pdlvm_patterns_load(bytes, size - 1, &reporter) && strstr(said, "cannot load"));
  CHECK(!pdlvm_patterns_load(NULL, 0, &reporter));
  PdlvmPatterns *loaded = pdlvm_patterns_load(bytes, size, &reporter);
  pdlvm_patterns_free(compiled);

  char description[128];
  pdlvm_patterns_describe(loaded, describe, description);
  CHECK(pdlvm_patterns_count(loaded) == 1 && !strcmp(description, "Shift arith.muli arith.constant arith.shli"));
  CHECK(pdlvm_matcher_add_patterns(matcher, loaded, NULL, 0, &reporter));
  CHECK(pdlvm_matcher_explain(matcher, product, NULL, &reporter) == PDLVM_STATUS_REFUSED);
  PdlvmSummary summary;
  CHECK(pdlvm_matcher_run(matcher, root, NULL, &summary, &reporter) == PDLVM_STATUS_OK);
  CHECK(summary.rewrites == 1 && summary.dead_ops == 1 && body_is("arith.constant(3 : i32) arith.shli(i32) "));
  pdlvm_patterns_free(loaded);
}

static void errors_have_their_places(void) {
  start(&host);
  CHECK(!compile("\nPattern P => erase op<a.b>(missing);") && strstr(said, "[0] test.pdll:2:"));
  CHECK(!pdlvm_patterns_open("no/such.pdll", NULL, &reporter) && strstr(said, "cannot read `no/such.pdll`"));
  CHECK(!add("Constraint is_pow(a: Attr);\n\nPattern P => erase op<a.b> {value = _: is_pow};", NULL));
  CHECK(strstr(said, "test.pdll:3: pattern @P calls `is_pow`") && strstr(said, "did you mean `is_pow2`?"));
  CHECK(add("Pattern Drop => erase op<arith.muli>;", NULL) && run(NULL) == PDLVM_STATUS_FAILED);
  CHECK(strstr(said, "test.pdll:1: pattern @Drop failed") && strstr(said, "still has uses"));

  start(&host);
  CHECK(add("Pattern Swap => replace op<arith.muli>(a: Value, b: Value) with op<arith.muli>(b, a);", NULL));
  CHECK(run(&(PdlvmOptions){.size = sizeof(PdlvmOptions), .max_rewrites = 5}) == PDLVM_STATUS_NOT_CONVERGED);
  CHECK(strstr(said, "did not converge") && strstr(said, "@Swap"));
}

static void a_table_carries_its_size(void) {
  // A program that was built against an earlier header has a shorter table, past which nothing may be read.
  size_t size = offsetof(PdlvmHost, attr_type);
  PdlvmHost *earlier = memcpy(malloc(size), &host, size);
  memcpy(earlier, &size, sizeof size);
  start(earlier);
  free(earlier);
  CHECK(add("Pattern P => replace op<arith.muli>(x: Value, _: Value) with x;", NULL));
  CHECK(run(NULL) == PDLVM_STATUS_OK && body_is(""));

  struct {
    PdlvmHost known;
    void *later[4];
  } longer = {host, {&longer}};
  longer.known.size = sizeof longer;
  start(&longer.known);
  CHECK(add(shift, NULL) && run(NULL) == PDLVM_STATUS_OK);

  longer.known.size = offsetof(PdlvmHost, erase_op);
  start(&longer.known);
  CHECK(!matcher && strstr(said, "the host lacks `erase_op`"));
}

static PdlvmValueInfo read_no_type(void *ir, PdlvmValue *value) { return (PdlvmValueInfo){NULL, (PdlvmOp *)value}; }

static void a_panic_becomes_an_error(void) {
  PdlvmHost broken = host;
  broken.read_value = read_no_type;
  start(&broken);
  CHECK(add("Pattern P => replace op<arith.muli>(x: Value<type<\"i32\">>, _: Value) with x;", NULL));
  CHECK(run(NULL) == PDLVM_STATUS_FAILED && strstr(said, "pdlvm panicked"));
}

// Gives the attribute that `user` spells, or stops the driver without one.
static bool give_attr(void *user, PdlvmCall *call, const PdlvmEntity *arguments, size_t count) {
  CHECK(count == 1 && arguments[0].kind == PDLVM_KIND_VALUES && arguments[0].count == 2);
  if (user)
    pdlvm_call_give(call, (PdlvmEntity){PDLVM_KIND_ATTR, {.attr = intern(&function, user)}, 1});
  else
    pdlvm_call_fail(call, "out of ideas");
  return true;
}

static bool run_again(void *user, PdlvmCall *call, const PdlvmEntity *arguments, size_t count) {
  CHECK(run(NULL) == PDLVM_STATUS_FAILED && strstr(said, "its own callbacks"));
  CHECK(!pdlvm_call_erase(call, product));
  return false;
}

static void natives_are_registered_at_run_time(void) {
  const char *pdll = "Constraint pick(all: ValueRange) -> Attr;\n"
                     "Pattern P { let root = op<arith.muli>(all: ValueRange); let c = pick(all);\n"
                     "  replace root with constant(c); }";
  start(&host);
  CHECK(!add(pdll, &(PdlvmNative){"pick", "(value) -> attr", give_attr, NULL, NULL}) && strstr(said, "takes `value`"));
  CHECK(!add(pdll, &(PdlvmNative){"pick", "(number)", give_attr, NULL, NULL}) && strstr(said, "for a signature"));
  CHECK(!add(pdll, &(PdlvmNative){"pick", NULL, NULL, give_attr, NULL}) && strstr(said, "cannot be a constraint"));
  // Each set has natives of its own, and the earlier set wins.
  CHECK(add(pdll, &(PdlvmNative){"pick", "(values) -> attr", give_attr, NULL, "1 : i32"}));
  CHECK(add(pdll, &(PdlvmNative){"pick", NULL, give_attr, NULL, "2 : i32"}));
  CHECK(run(NULL) == PDLVM_STATUS_OK && body_is("arith.constant(1 : i32) "));

  start(&host);
  CHECK(add(pdll, &(PdlvmNative){"pick", NULL, give_attr, NULL, NULL}) && run(NULL) == PDLVM_STATUS_FAILED);
  CHECK(strstr(said, "in `pick`: out of ideas"));

  start(&host);
  CHECK(add(pdll, &(PdlvmNative){"pick", NULL, run_again, NULL, NULL}) && run(NULL) == PDLVM_STATUS_FAILED);
  CHECK(strstr(said, "a constraint cannot change the IR"));
}

// Replaces the op with an `arith.muli` of its first operand and a new 2.
static bool times_two(void *user, PdlvmCall *call, const PdlvmEntity *arguments, size_t count) {
  Op *op = (Op *)arguments[0].content.op, *before = (Op *)pdlvm_call_position(call).before;
  if (strcmp(op->operands[1]->value, "8 : i32") != 0)
    return false;
  Op *two = insert(&function, before, (Op){.name = "arith.constant", .type = "i32", .value = "2 : i32"});
  pdlvm_call_notify(call, PDLVM_EDIT_CREATED, (PdlvmOp *)two);
  Op *made = insert(&function, before, (Op){.name = "arith.muli", .type = "i32", .operands = {op->operands[0], two}});
  pdlvm_call_notify(call, PDLVM_EDIT_CREATED, (PdlvmOp *)made);
  return pdlvm_call_replace(call, (PdlvmOp *)op, &(PdlvmValue *){(PdlvmValue *)made}, 1);
}

static void count_op(void *user, PdlvmOp *op) { ++*(int *)user; }

static void patterns_in_c_compete_by_benefit(void) {
  start(&host);
  CHECK(add(shift, NULL));
  pdlvm_matcher_add_function(matcher, "times_two", 100, intern(&function, "arith.muli"), times_two, NULL);
  int created = 0;
  PdlvmListener listener = {.size = sizeof listener, .user = &created, .op_created = count_op};
  CHECK(run(&(PdlvmOptions){.size = sizeof(PdlvmOptions), .listener = &listener}) == PDLVM_STATUS_OK);
  CHECK(created == 4 && body_is("arith.constant(1 : i32) arith.shli(i32) "));
}

static void one_op_is_matched_explained_and_rewritten(void) {
  start(&host);
  CHECK(add("Pattern ByOne with benefit(9) => replace op<arith.muli>(x: Value, constant(1)) with x;\n"
            "Pattern Half with benefit(5) => replace op<arith.muli>(x: Value, _: Value) with op<a.b>(x, x, x);\n"
            "Pattern Right with benefit(2) => replace op<arith.muli>(_: Value, y: Value) with y;",
            NULL));
  size_t best = 0;
  CHECK(pdlvm_matcher_match_at(matcher, product, &best, &reporter) == PDLVM_STATUS_OK && best == 1);
  CHECK(pdlvm_matcher_match_at(matcher, root, NULL, &reporter) == PDLVM_STATUS_NO_MATCH);
  CHECK(pdlvm_matcher_explain(matcher, product, NULL, &reporter) == PDLVM_STATUS_OK);
  CHECK(strstr(said, "[3] test.pdll:1: @ByOne misses `arith.muli`: wants `1`, found `8 : i32`"));
  CHECK(strstr(said, "[2] test.pdll:3: @Right matches `arith.muli`, but loses to @Half (y is `<result 0 of arith.c"));
  CHECK(pdlvm_matcher_explain(matcher, product, "ByOne", &reporter) == PDLVM_STATUS_NO_MATCH);
  CHECK(pdlvm_matcher_explain(matcher, product, "Nobody", &reporter) == PDLVM_STATUS_REFUSED);

  CHECK(pdlvm_matcher_apply_at(matcher, product, NULL, NULL, &reporter) == PDLVM_STATUS_REFUSED);
  CHECK(strstr(said, "an op has up to two operands"));
  CHECK(pdlvm_matcher_apply_at(matcher, product, &(PdlvmSelection){6, 9, false, 0}, NULL, &reporter) ==
        PDLVM_STATUS_NO_MATCH);
  CHECK(pdlvm_matcher_apply_at(matcher, product, &(PdlvmSelection){0, 9, true, 2}, NULL, &reporter) == PDLVM_STATUS_OK);
  CHECK(body_is("arith.constant(8 : i32) "));
}

static PdlvmOp *create_cast(void *ir, PdlvmValue *value, PdlvmType *type, PdlvmBuffer *error) {
  return (PdlvmOp *)insert(ir, ((Op *)value)->next,
                           (Op){.name = "cast", .type = (char *)type, .operands = {(Op *)value}});
}
static bool is_cast(void *ir, PdlvmOp *op) { return ((Op *)op)->name == intern(ir, "cast"); }
static PdlvmType *widen(void *ir, PdlvmType *type) { return intern(ir, "i64"); }

static void the_other_drivers_run(void) {
  start(&host);
  CHECK(add(shift, NULL) &&
        run(&(PdlvmOptions){.size = sizeof(PdlvmOptions), .driver = PDLVM_DRIVER_WALK}) == PDLVM_STATUS_OK);
  CHECK(body_is("arith.constant(8 : i32) arith.constant(3 : i32) arith.shli(i32) "));

  PdlvmOptions convert = {.size = sizeof convert, .driver = PDLVM_DRIVER_CONVERT, .convert_type = widen};
  CHECK(run(&convert) == PDLVM_STATUS_FAILED && strstr(said, "needs `convert_type`, and the host's `create_cast`"));
  PdlvmHost casting = host;
  casting.create_cast = create_cast;
  casting.is_cast = is_cast;
  start(&casting);
  CHECK(add("Pattern P => replace op<arith.muli>(x: Value, _: Value) "
            "with op<low.mul>(convertValue(x)) -> (type<\"i64\">);",
            NULL));
  convert.illegal = (const char *[]){"arith.muli", NULL};
  CHECK(run(&convert) == PDLVM_STATUS_OK && body_is("cast(i64) arith.constant(8 : i32) low.mul(i64) cast(i32) "));
  convert.illegal = (const char *[]){"arith", NULL};
  CHECK(run(&convert) == PDLVM_STATUS_FAILED && strstr(said, "`arith.constant` is illegal"));
}

int main(void) {
  the_example_keeps_the_rules_for_hosts();
  bytecode_is_stored_loaded_and_run();
  errors_have_their_places();
  a_table_carries_its_size();
  a_panic_becomes_an_error();
  natives_are_registered_at_run_time();
  patterns_in_c_compete_by_benefit();
  one_op_is_matched_explained_and_rewritten();
  the_other_drivers_run();
  pdlvm_matcher_free(matcher);
  free_function(&function);
  printf("pdlvm %s: %d failures\n", pdlvm_version(), failures);
  return failures != 0;
}
