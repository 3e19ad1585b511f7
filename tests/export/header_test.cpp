// What a program that includes an exported header can rely on.
#include <fmt/core.h>

#include <sstream>

#include "lang/c/emit.hpp"
#include "tests/export/c_testing.hpp"

using namespace pilot;
using namespace pilot::test;

namespace {

const std::string car = R"(actions ACC, CON, DEC
start ACC
time "t" [ms] every 20
input vel [m/s] missing -999
input limit [km/h] from "Speed limit"
output acc [m/s^2]
let excess = vel - limit
observe ACC: acc ~ normal(2, 0.5)
observe CON: acc ~ normal(0, 0.5)
observe DEC: acc ~ normal(-3, 0.5)
rule ACC -> CON when excess > 0 soft 1
rule CON -> DEC when prev(acc) < -1 or excess > 5
)";

const std::string car_setup =
    "car_state s; car_init(&s); car_frame f = car_empty_frame(); f.limit = 36;\n";

std::string header_of(const std::string& text) {
  return emit_c(compile_policy(parse(text)), {"car"});
}

}  // namespace

TEST_CASE("the prefix comes from the file's stem") {
  CHECK(c_name("out/stop_sign.h") == "stop_sign");
  CHECK(c_name("my policy-v1.2.h") == "my_policy_v1_2");
  CHECK(c_name("2lanes.so") == "policy_2lanes");
  CHECK(c_name("_Größe (1).h") == "Gr_e_1");
  CHECK(c_name("日本.h") == "policy");
}

TEST_CASE("a header holds the source's rules, names and units, and only the helpers it calls") {
  const std::string header = header_of(car);
  CHECK(contains(header, "/* rule ACC -> CON when excess > 0 soft 1 */"));
  CHECK(contains(header, "v->excess = vel - f->limit / 3.6;"));
  CHECK(contains(header, "double limit; /* [km/h] from \"Speed limit\" */"));
  CHECK(contains(header, "one frame every 20 [ms]"));
  CHECK(contains(header, "car_certain(v->prev_acc < -1.0 || v->excess > 5.0)"));
  CHECK(!contains(header, "car_and("));
  CHECK(!contains(header, "car_highest"));
}

TEST_CASE("step weighs the rules and the outputs") {
  run_c({{"car", car}}, car_setup + R"(
    f.vel = 11;
    EXPECT(car_step(&s, &f) == car_CON);
    NEAR(s.p[car_CON], 1 / (1 + exp(-1.0)), 1e-15);
    EXPECT(s.p[car_DEC] == 0);
    car_init(&s);
    f.acc = 2;
    EXPECT(car_step(&s, &f) == car_ACC);
    NEAR(s.p[car_CON] / s.p[car_ACC], exp(1.0 - 8), 1e-15);
    car_init(&s);
    f.vel = -999, f.limit = -9999, f.acc = NAN;
    EXPECT(car_step(&s, &f) == car_ACC && s.p[car_ACC] == 1);
    EXPECT(car_every == 20 && strcmp(car_action_name(car_DEC), "DEC") == 0);)");
}

TEST_CASE("step recovers from probabilities that no double can hold") {
  const std::string policy = R"(actions A, B, C
input x
output y
observe A: y ~ normal(0, 1)
observe B, C: y ~ normal(10, 1)
rule A -> B when x > 0 soft 1
rule A -> C when x > 0 soft 1
)";
  run_c({{"two", policy}}, R"(
    two_state s; two_init(&s); two_frame f = two_empty_frame();
    f.y = 10;
    for (int i = 0; i < 100; ++i) two_step(&s, &f);
    EXPECT(s.p[two_A] == 0);
    f.y = 0;
    for (int i = 0; i < 100; ++i) two_step(&s, &f);
    NEAR(s.p[two_A], 1.0 / 3, 1e-11);

    /* Staying takes two draws of exp(-500) each. */
    f.y = NAN, f.x = 500;
    two_step(&s, &f);
    f.y = 0, f.x = NAN;
    for (int i = 0; i < 20; ++i) two_step(&s, &f);
    NEAR(s.p[two_A], 0.25, 1e-11);

    /* A logarithm as large as these would have lost the ratio. */
    f.y = 5 + 65536;
    for (int i = 0; i < 1000; ++i) two_step(&s, &f);
    f.y = 5 - 65536;
    for (int i = 0; i < 1000; ++i) two_step(&s, &f);
    NEAR(s.p[two_A], 0.25, 1e-11);)");
}

TEST_CASE("act commits to an action, and record feeds the outputs back") {
  run_c({{"car", car}}, car_setup + R"(
    f.vel = 9;
    EXPECT(car_act(&s, &f, 0.5) == car_ACC && s.p[car_ACC] == 1);
    f.acc = -3; car_record(&s, &f);
    EXPECT(car_act(&s, &f, 0.73) == car_ACC);
    car_record(&s, &f);
    EXPECT(car_act(&s, &f, 0.74) == car_CON && s.p[car_CON] == 1);
    f.acc = 0; car_record(&s, &f);
    f.acc = -3;
    EXPECT(car_decide(&s, &f) == car_CON); /* the present output is not read */
    EXPECT(car_decide(&s, &f) == car_CON); /* nor one that was never recorded */
    car_record(&s, &f);
    EXPECT(car_act(&s, &f, 0) == car_DEC);
    EXPECT(car_act(&s, &f, 1) == car_DEC);)");
}

TEST_CASE("decide takes a lone rule below a half, once its chances add up") {
  run_c({{"p", "actions A, B\nstart A\ninput x\nrule A -> B when x > 0 and chance(0.4)"}}, R"(
    p_state s; p_init(&s); p_frame f = p_empty_frame();
    f.x = 1; EXPECT(p_decide(&s, &f) == p_A);
    f.x = 0; EXPECT(p_decide(&s, &f) == p_A);
    f.x = 1; EXPECT(p_decide(&s, &f) == p_B);
    NEAR(s.p[p_B], 0.64, 1e-15);)");
}

TEST_CASE("record does not weigh decide's belief by the agent's own outputs") {
  run_c({{"car", car}}, car_setup + R"(
    f.vel = 9;
    EXPECT(car_decide(&s, &f) == car_ACC);
    f.acc = 0; car_record(&s, &f);
    EXPECT(s.action == car_ACC);
    NEAR(s.p[car_CON], 1 / (1 + exp(1.0)), 1e-15);)");
}

TEST_CASE("decide passes through the actions in between, and jumps only when it is stuck") {
  const std::string opening = "actions A, B, C, D\nstart A\ninput x\n";
  run_c({{"way", opening + "rule A -> B when chance(0.3)\nrule B -> C when true"},
         {"stuck", opening + R"(rule A -> B when x == 0 and chance(0.4)
rule A -> C when x == 0 and chance(0.5)
rule A -> D when x == 1
rule C -> D when x == 1
rule B -> A when x == 2 and chance(0.2))"}},
        R"(
    way_state w; way_init(&w); way_frame none = way_empty_frame();
    for (int i = 0; i < 5; ++i) EXPECT(*way_action_name(way_decide(&w, &none)) == "AABCC"[i]);
    stuck_state s; stuck_init(&s); stuck_frame f = stuck_empty_frame();
    f.x = 0; EXPECT(stuck_decide(&s, &f) == stuck_B);
    f.x = 1; EXPECT(stuck_decide(&s, &f) == stuck_B); /* 0.4 against D's 0.6 */
    f.x = 2; EXPECT(stuck_decide(&s, &f) == stuck_B); /* 0.32 */
    EXPECT(stuck_decide(&s, &f) == stuck_D);          /* 0.256 */)");
}

TEST_CASE("without start, the rules apply from the second frame") {
  run_c({{"p", "actions A, B\nrule A -> B when true"}}, R"(
    p_state s; p_init(&s); p_frame f = p_empty_frame();
    EXPECT(p_step(&s, &f) == p_A && s.p[p_B] == 0.5);
    EXPECT(p_step(&s, &f) == p_B && s.p[p_B] == 1);
    p_init(&s);
    EXPECT(p_decide(&s, &f) == p_A);
    EXPECT(p_decide(&s, &f) == p_B);
    p_init(&s);
    EXPECT(p_act(&s, &f, 0.5) == p_B);)");
}

TEST_CASE("predict gives the expected outputs, and with record makes a step") {
  run_c({{"car", car}}, car_setup + R"(
    car_state whole = s;
    f.vel = 10;
    NEAR(car_predict(&s, &f).acc, 1, 1e-15);
    car_init(&s);
    for (int i = 0; i < 20; ++i) {
      f.vel = 6 + i / 2.0, f.acc = NAN;
      car_predict(&s, &f);
      f.acc = 2 - i / 4.0;
      car_record(&s, &f);
      EXPECT(car_step(&whole, &f) == s.action && memcmp(whole.p, s.p, sizeof s.p) == 0);
    }
    EXPECT(s.action == car_DEC);)");
}

TEST_CASE("simulate draws from each family, about the mean that predict gives") {
  const std::string policy = R"(actions A, B
start A
output a
output b
output c
output d
output e [deg]
output g
observe A: a ~ normal(1, 2)
observe B: a ~ normal(5, 1)
observe *: b ~ student_t(-2, 1, 6)
observe *: c ~ gamma(4, 2, 0.25)
observe *: d ~ lognormal(0, 0.5)
observe A: e ~ von_mises(170, 20)
observe B: e ~ von_mises(-170, 20)
observe *: g ~ bernoulli(0.3)
rule * -> * when chance(0.5)
)";
  run_c({{"p", policy}}, R"(
    p_state s; p_init(&s); p_frame f = p_empty_frame();
    const p_outputs want = p_predict(&s, &f);
    NEAR(want.a, 3, 1e-12); NEAR(want.b, -2, 1e-12); NEAR(want.c, 3, 1e-12);
    NEAR(want.d, exp(0.125), 1e-12); NEAR(fabs(want.e), 180, 1e-12); NEAR(want.g, 0.3, 1e-12);
    double sum[7] = {0};
    uint64_t rng = 7;
    for (int i = 0; i < 40000; ++i) {
      sum[6] += p_simulate(&s, &f, &rng) == p_B;
      sum[0] += f.a, sum[1] += f.b, sum[2] += f.c, sum[3] += f.d, sum[5] += f.g;
      sum[4] += f.e < 0 ? f.e + 360 : f.e;
    }
    NEAR(sum[0] / 4e4, want.a, 0.05); NEAR(sum[1] / 4e4, want.b, 0.03); NEAR(sum[2] / 4e4, want.c, 0.05);
    NEAR(sum[3] / 4e4, want.d, 0.02); NEAR(sum[4] / 4e4, 180, 0.4); NEAR(sum[5] / 4e4, want.g, 0.01);
    NEAR(sum[6] / 4e4, 0.5, 0.01);)");
}

TEST_CASE("simulate feeds its outputs back, and passes over an action that lacks a parameter") {
  const std::string policy = R"(actions WALK, JUMP
start WALK
input target
input x
output moved = x - prev(x)
observe WALK: moved ~ normal(prev(moved, 0) + 1, 1e-9)
observe JUMP: moved ~ normal(target, 1e-9)
rule WALK -> JUMP when chance(0.999)
)";
  run_c({{"p", policy}}, R"(
    p_state s; p_init(&s); p_frame f = p_empty_frame();
    uint64_t rng = 0;
    for (int i = 1; i <= 10; ++i) {
      EXPECT(p_simulate(&s, &f, &rng) == p_WALK);
      NEAR(s.now.moved, i, 1e-6);
    }
    f.target = 50;
    EXPECT(p_simulate(&s, &f, &rng) == p_JUMP);
    NEAR(s.now.moved, 50, 1e-6);)");
}

TEST_CASE("an output that no action can draw is missing, and rules out no action") {
  const std::string policy = R"(actions A, B
start A
input x
output y
output z
observe *: y ~ normal(x, 1)
observe A: z ~ normal(3, 1e-9)
observe B: z ~ normal(x, 1)
rule A -> B when chance(0.999)
)";
  run_c({{"p", policy}}, R"(
    p_state s; p_init(&s); p_frame f = p_empty_frame();
    uint64_t rng = 0;
    EXPECT(p_simulate(&s, &f, &rng) == p_A && isnan(f.y));
    const p_outputs out = p_predict(&s, &f);
    EXPECT(isnan(out.y));
    NEAR(out.z, 3, 1e-12);)");
}

TEST_CASE("policies with next to nothing in them compile") {
  const Policies policies = {
      {"bare", "actions A"},
      {"unseen", "actions A, B\noutput y"},
      {"never", "actions A, B\noutput y\nobserve *: y ~ normal(0 / 0, 1)"},
      {"clock", "actions A, B\ntime \"t\" [s]\nrule A -> A when chance(1)"},
  };
  for (const std::string& compiler : every_compiler()) run_c(policies, "", compiler);
}

TEST_CASE("a choice among objects sets all the fields in one place") {
  const std::string header = header_of(R"(actions A, B
objects cars(x from "x{}", y from "y{}", speed from "v{}")
member a of cars from "1"
member b of cars from "2"
member c of cars from "3"
let near = least(car in cars, car.x)
rule A -> B when near.y > 1
rule B -> A when near.speed > 1
)");
  CHECK(contains(header, ") {\n    v->near_speed = f->c_speed;\n    v->near_y = f->c_y;\n  }"));
}

TEST_CASE("checks that cannot fail are left out, and those that can are kept") {
  const std::string opening = "actions A, B\nstart A\ninput x\nlet k = coalesce(x, 0)\n";
  CHECK(contains(header_of(opening + "rule A -> B when missing(1 + 2 * k)"), "car_certain(0)"));
  const std::string test =
      GENERATE("k - k", "0 * k", "k * exp(-k)", "k + (-1 / 0)", "hypot(1, k - k)");
  run_c({{"p", opening + "rule A -> B when missing(" + test + ")"}}, R"(
    p_state s; p_init(&s); p_frame f = p_empty_frame();
    f.x = 1; EXPECT(p_step(&s, &f) == p_A);
    f.x = INFINITY; EXPECT(p_step(&s, &f) == p_B);)");
}

TEST_CASE("names that C has taken still work, and two policies share a program") {
  const std::string policy = R"(actions step, state, mean, H, API
start step
input double
input double_
input y1
input NAN
input class
input errno
output int
let exp = double + double_
let sqrt = sqrt(exp(exp))
let s = y1 * NAN
let first = mean(class, 2)
let odd_soft = errno + s
observe *: int ~ normal(first, 1)
rule step -> state when sqrt > s + first and exp > odd_soft soft 1
rule state -> mean when first > s
)";
  for (const std::string& compiler : every_compiler()) {
    run_c({{"odd", policy}, {"car", car}}, car_setup + R"(
      odd_state t; odd_init(&t); odd_frame g = odd_empty_frame();
      g.double_ = 20, g.double__ = 30, g.y1 = 1, g.NAN_ = 2, g.class_ = 3, g.errno_ = 4, g.int_ = 5;
      EXPECT(odd_step(&t, &g) == odd_state_);
      EXPECT(odd_step(&t, &g) == odd_mean);
      EXPECT(t.p[odd_step_] < 1e-9 && t.p[odd_H] + t.p[odd_API_] == 0);
      EXPECT(car_step(&s, &f) == car_ACC);)",
          compiler);
  }
}

TEST_CASE("every macro of the headers that it includes can name a column") {
  const Scratch folder;
  folder.write("includes.c", "#include <math.h>\n#include <stdint.h>\n#include <string.h>\n");
  for (const std::string& compiler : every_compiler()) {
    std::istringstream macros(shell(folder, compiler + " -dM -E includes.c").out);
    std::string policy = "actions A\ninput __LINE__\ninput _Bool\n";
    size_t names = 0;
    for (std::string define, name, rest; macros >> define >> name && std::getline(macros, rest);) {
      if (contains(name, "(") || name[0] == '_' || is_reserved(name)) continue;
      policy += "input " + name + "\n";
      ++names;
    }
    REQUIRE(names > 50);
    run_c({{"p", policy}}, "", compiler);
  }
}

TEST_CASE("a user's text stays inside comments and strings") {
  const std::string nasty = "*/ #error out /* ?\?/ $step ${count} \"%s\" \xE2\x80\xAE é \\";
  const std::string policy = fmt::format(
      "actions A, B\nstart A\ninput road from {0} missing \"n/a\"\n"
      "rule A -> B when road == {0} or road == \"urban\"\n",
      quote(nasty));
  for (const std::string& compiler : every_compiler()) {
    run_c({{"p", policy}}, R"(
      p_state s; p_init(&s); p_frame f = p_empty_frame();
      EXPECT(p_road_code("urban") == (double)p_road_urban && p_road_code("rural") == -1);
      EXPECT(isnan(p_road_code("n/a")) && isnan(p_road_code("")));
      f.road = p_road_code("*/ #error out /* ?\?/ $step ${count} \"%s\" \342\200\256 é \\");
      EXPECT(p_step(&s, &f) == p_B);)",
          compiler);
  }
}

TEST_CASE("no compiler fuses a multiplication with an addition") {
  // Unfused, the product rounds to 1 and the sum is 0; fused, the sum is -2^-60.
  const std::string policy = R"(actions A, B
start A
input a
input b
input c
input d
let x = a * b - c * d
let y = a * d + c * b
rule A -> B when x < 0 and y > 0
rule B -> A when x < y
)";
  std::string flags = " -O3 -march=native";
#ifdef __x86_64__
  flags += GENERATE("", " -ffp-contract=fast");
#endif
  for (const std::string& compiler : every_compiler()) {
    run_c({{"p", policy}}, R"(
      volatile double little = 1.0 / (1 << 30), one = 1;
      p_state s; p_init(&s); p_frame f = p_empty_frame();
      f.a = 1 + little, f.b = 1 - little, f.c = one, f.d = one;
      EXPECT(p_step(&s, &f) == p_A && s.now.x == 0);)",
          compiler + flags + " -std=" + (contains(compiler, "c++") ? "gnu++17" : "gnu99"));
  }
}

TEST_CASE("fast math is refused") {
  const Scratch folder;
  folder.write("car.h", header_of(car));
  for (const std::string& compiler : every_compiler()) {
    CHECK(shell(folder, fmt::format("{} {} -fsyntax-only car.h", compiler, strict)).status == 0);
    for (const std::string flag : {" -ffast-math", " -ffinite-math-only"}) {
      CHECK(contains(shell(folder, compiler + flag + " -fsyntax-only car.h").err,
                     "NaN marks a missing value"));
    }
  }
}

TEST_CASE("Clang's -fno-honor-nans is refused") {
  if (!installed("clang-19")) return;
  const Scratch folder;
  folder.write("car.h", header_of(car));
  folder.write("main.c", "#include \"car.h\"\n");
  for (const std::string language : {"c", "c++"}) {
    CHECK(
        contains(shell(folder, "clang-19 -w -O2 -fno-honor-nans -c -x " + language + " main.c").err,
                 "NaN marks a missing value"));
  }
}

TEST_CASE("the includer's own setting of contraction holds after the header") {
  if (!installed("clang-19")) return;
  const Scratch folder;
  folder.write("car.h", header_of(car));
  const auto fuses = [&](const std::string& above, const std::string& flags) {
    folder.write("main.c", above + "\n#include \"car.h\"\n" +
                               "double f(double a, double b, double c) { return a * b + c; }\n");
    const Outcome outcome = shell(folder, "clang-19 -S -emit-llvm -o - main.c " + flags);
    REQUIRE(outcome.status == 0);
    return contains(outcome.out, "fmuladd");
  };
  CHECK(fuses("", ""));
  CHECK_FALSE(fuses("#pragma STDC FP_CONTRACT OFF", ""));
  CHECK_FALSE(fuses("", "-ffp-contract=off"));
}

TEST_CASE("a density leaves the C library's signgam alone, and is right") {
  run_c({{"p", R"(actions A, B
input w
output n
observe A: n ~ poisson(2)
observe B: n ~ gamma(3, w / 2))"}},
        R"(
      p_state s; p_frame f = p_empty_frame();
      for (f.n = f.w = 1; f.n < 30; f.w = f.n += 1) {
        const double k = 36 / (f.n * f.n), rate = k / 3;
        const double a = f.n * log(2) - 2 - lgamma(f.n + 1);
        const double b = k * log(rate) - lgamma(k) + (k - 1) * log(f.n) - rate * f.n;
        signgam = 7;
        p_init(&s); p_step(&s, &f);
        EXPECT(signgam == 7);
        NEAR(log(s.p[p_A] / s.p[p_B]), a - b, 1e-12);
      })",
        "cc -std=gnu99");
}

TEST_CASE("single precision keeps a Unix time exact") {
  const std::string policy = R"(actions A, B, C
start A
time "t" [s]
input stamp
input x
rule A -> B when x / dt > 99 [1/s] and x / dt < 101 [1/s]
rule B -> C when stamp > 1700000000.375
)";
  for (const bool single : {false, true}) {
    run_c({{"p", policy}}, R"(
      p_state s; p_init(&s); p_frame f = p_empty_frame();
      f.x = 1;
      for (int i = 0; i < 50; ++i) {
        f.time = f.stamp = 1700000000 + 0.01 * i;
        EXPECT(p_step(&s, &f) == (i == 0 ? p_A : i <= 37 ? p_B : p_C));
      })",
          "cc -std=c99", single);
  }
}

TEST_CASE("single precision builds for a Cortex-M with no double arithmetic") {
  if (!installed("arm-none-eabi-gcc")) return;
  const Scratch folder;
  folder.write("car.h", emit_c(compile_policy(parse(car)), {"car", true}));
  folder.write(
      "use.c",
      "#include \"car.h\"\nint step(car_state *s, car_frame *f) { return car_step(s, f); }\n");
  const Outcome outcome = shell(
      folder,
      fmt::format("arm-none-eabi-gcc -std=c99 -Os -mcpu=cortex-m4 -mfloat-abi=hard {} -c use.c && "
                  "arm-none-eabi-nm -u use.o",
                  strict));
  INFO(outcome.err << outcome.out);
  REQUIRE(outcome.status == 0);
  CHECK(contains(outcome.out, "expf"));
  CHECK(!contains(outcome.out, "__aeabi_d"));
}

TEST_CASE("long chains of lets and conditions give short lines") {
  std::string policy = "actions A, B\nstart A\ninput x0\nlet c0 = x0 > 0 soft 1\n";
  for (int i = 1; i <= 3000; ++i) policy += fmt::format("let x{} = x{} + 1\n", i, i - 1);
  for (int i = 1; i <= 12; ++i) policy += fmt::format("let c{0} = c{1} or c{1}\n", i, i - 1);
  policy += "rule A -> B when x3000 > 2999.5 and c12\n";
  std::istringstream lines(header_of(policy));
  for (std::string line; std::getline(lines, line);) REQUIRE(line.size() < 140);
  run_c({{"p", policy}}, R"(
    p_state s; p_init(&s); p_frame f = p_empty_frame();
    f.x0 = -1; EXPECT(p_step(&s, &f) == p_A);
    f.x0 = 0; EXPECT(p_step(&s, &f) == p_B);)");
}

TEST_CASE("every call counts the time in an action") {
  const std::string policy = R"(actions A, B
start A
output y
observe A: y ~ categorical("low" = 3, "high" = 1)
observe B: y ~ categorical("low" = 0, "high" = 1)
rule A -> A when dwell(9) == 2
rule A -> B when dwell(9) >= 2
rule B -> A when dwell(2) == 2
)";
  run_c({{"car", policy}}, R"(
    for (int call = 0; call < 6; ++call) {
      car_state s; car_init(&s);
      uint64_t rng = 1;
      for (int t = 0; t < 12; ++t) {
        car_frame f = car_empty_frame();
        const car_action wanted = "AABBAAABBAAA"[t] == 'A' ? car_A : car_B;
        switch (call < 5 ? call : t % 5) {
          case 0: car_step(&s, &f); break;
          case 1: car_decide(&s, &f); break;
          case 2: car_act(&s, &f, 0.5); break;
          case 3: car_simulate(&s, &f, &rng); EXPECT(wanted == car_A || f.y == car_y_high); break;
          default: EXPECT(car_predict(&s, &f).y == (wanted == car_A ? car_y_low : car_y_high));
        }
        car_record(&s, &f);
        EXPECT(s.action == wanted && s.p[wanted] == 1);
      }
    })");
}

TEST_CASE("act draws by the age of its own visit") {
  run_c({{"car", "actions A, B\nstart A\nrule * -> * when chance(dwell(4) / 10)\n"}}, R"(
    car_state s; car_init(&s);
    const car_frame f = car_empty_frame();
    const double draws[] = {0.5, 0.5, 0.5, 0.5, 0.5, 0.7, 0.5, 0.1, 0.5};
    const double leaves[] = {0.1, 0.2, 0.3, 0.4, 0.4, 0.4, 0.1, 0.2, 0.1};
    for (int t = 0; t < 9; ++t) {
      const car_action from = s.action;
      double to[2];
      car_act(&s, &f, draws[t]);
      car_transitions(&s, from, to);
      NEAR(to[1 - from], leaves[t], 1e-15);
    })");
}
