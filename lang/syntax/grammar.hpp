// The grammar of one statement. It never backtracks over a rule that has an action, so the parser
// can build as it goes. Only parse.cpp includes it.
#pragma once

#include <algorithm>
#include <tao/pegtl.hpp>

#include "lang/syntax/syntax.hpp"

namespace pilot::grammar {

using namespace tao::pegtl;

template <size_t N>
struct Literal {
  constexpr Literal(const char (&letters)[N]) { std::copy_n(letters, N, text); }
  char text[N]{};
};

template <Literal Text, size_t... I>
auto spell(std::index_sequence<I...>) -> string<Text.text[I]...>;
template <Literal Text>
using Letters = decltype(spell<Text>(std::make_index_sequence<sizeof Text.text - 1>()));

// clang-format off
struct Space : star<blank> {};
template <class... Rules> struct Token : seq<Rules..., Space> {};
template <Literal Text> struct Sign : Token<Letters<Text>> {};
template <Literal Text> struct Key : Token<Letters<Text>, not_at<identifier_other>> {};

// Marks that match nothing and only have an action.
template <Literal What> struct Complain : success {};
struct Enter : success {};
struct Leave : success {};
struct Begin : success {};
template <Expr::Kind> struct End : success {};
template <class Rule, Literal What> struct Expect : sor<Rule, Complain<What>> {};
template <class... Rules> struct Nested : seq<Enter, sor<seq<Rules...>, seq<Leave, failure>>, Leave> {};

struct Reserved : sor<Key<"and">, Key<"or">, Key<"not">, Key<"if">, Key<"then">, Key<"else">,
                      Key<"soft">, Key<"when">> {};
struct Identifier : seq<not_at<Reserved>, identifier> {};
struct Digits : seq<sor<seq<plus<digit>, opt<one<'.'>, star<digit>>>, seq<one<'.'>, plus<digit>>>,
                    opt<one<'e', 'E'>, opt<one<'+', '-'>>, plus<digit>>> {};
struct Quoted : seq<one<'"'>, star<sor<seq<one<'\\'>, any>, not_one<'"'>>>,
                    Expect<one<'"'>, "the closing `\"`">> {};
struct Bracketed : seq<one<'['>, star<not_one<']', '[', '"'>>, Expect<one<']'>, "`]`">> {};
struct Close : Expect<Sign<")">, "`)`"> {};
template <class Rule, Literal What>
struct Commas : seq<Expect<Rule, What>, star<Sign<",">, Expect<Rule, What>>> {};

// An expression between Begin and End has those that lie between them as arguments. Name names it.
struct Expression;
struct Wanted : Expect<Expression, "an expression"> {};
template <class Rule> struct Name : Rule {};
template <class First, Expr::Kind Kind, class... Rest>
struct Compound : seq<at<First>, Begin, Name<First>, Space, Rest..., End<Kind>> {};
struct UnitSuffix : Bracketed {};
struct Start : opt<Sign<"(">, Wanted, Close> {};
struct Number : Compound<Digits, Expr::Kind::Number, opt<Token<UnitSuffix>>> {};
struct Text : seq<at<one<'"'>>, Begin, Token<Name<Quoted>>, End<Expr::Kind::Text>> {};
struct Search : Compound<two<'?'>, Expr::Kind::Search, Start> {};
struct Fit : Compound<one<'?'>, Expr::Kind::Fit, Start, opt<Token<UnitSuffix>>> {};
struct Code;
struct Binder : seq<at<Token<Identifier>, Key<"in">, not_at<Sign<"(">, Code>>,
                    Compound<Identifier, Expr::Kind::Binder, Key<"in">, Wanted>> {};
struct Weighted;
struct Call : seq<at<Token<Identifier>, one<'('>>,
                  Compound<Identifier, Expr::Kind::Call, Sign<"(">,
                           opt<not_at<one<')'>>, Commas<sor<Binder, Weighted, Expression>, "an argument">>,
                           Close>> {};
struct Group : seq<Sign<"(">, Wanted, Close> {};
struct Primary : sor<Number, Text, Search, Fit, Group, Call, Compound<Identifier, Expr::Kind::Name>> {};

// As Compound, with the expression before it as first argument.
struct Resume : success {};
template <class Operator, Expr::Kind Kind, class... Rest>
struct Suffix : seq<at<Operator>, Resume, Name<Operator>, Space, Rest..., End<Kind>> {};
template <class Operator, class Operand, class... Rest>
struct Infix : Suffix<Operator, Expr::Kind::Call, Expect<Operand, "an expression">, Rest...> {};
template <class Operator, class Operand>
struct Chain : seq<Operand, star<Infix<Operator, Operand>>> {};
template <Literal Text> struct Word : seq<Letters<Text>, not_at<identifier_other>> {};
template <class Operator, class Operand>
struct Prefix : Compound<Operator, Expr::Kind::Call, Nested<Expect<Operand, "an expression">>> {};

struct Unary;
struct Access : seq<Primary, star<one<'.'>, Expect<Suffix<Identifier, Expr::Kind::Field>, "a field's name">>> {};
struct Power : seq<Access, opt<Infix<one<'^'>, Nested<Unary>>>> {};
struct Unary : sor<Prefix<one<'-'>, Unary>, seq<opt<Sign<"+">>, Power>> {};
struct Sum : Chain<one<'+', '-'>, Chain<one<'*', '/'>, Unary>> {};
struct Comparator : sor<Letters<"<=">, Letters<">=">, Letters<"==">, Letters<"!=">, one<'<', '>'>> {};
struct In : Word<"in"> {};
struct Set : seq<Expect<Sign<"(">, "`(`">, Commas<Code, "a number or text">, Close> {};
struct Comparison : seq<Sum, opt<sor<Infix<Comparator, Sum, opt<Key<"soft">, Expect<Sum, "a width">>>,
                                     Suffix<In, Expr::Kind::Call, Set>>>> {};
struct Negation : sor<Prefix<Word<"not">, Negation>, Comparison> {};
struct Choice : Compound<Word<"if">, Expr::Kind::Call, Wanted, Expect<Key<"then">, "`then`">, Wanted,
                         Expect<Key<"else">, "`else`">, Wanted> {};
struct Expression : Nested<sor<Choice, Chain<Word<"or">, Chain<Word<"and">, Negation>>>> {};
struct Code : sor<Number, Text, seq<at<one<'-'>>, Prefix<one<'-'>, Number>>> {};
struct Weighted : seq<at<Code, one<'='>, not_at<one<'='>>>, Code, Infix<one<'='>, Expression>> {};

// The parts of an item, and where a finished item goes.
template <class Rule> struct ItemName : Rule {};
struct ItemUnit : Bracketed {};
struct ItemColumn : Quoted {};
template <class Rule> struct ItemValue : Rule {};
struct ItemMissing : Code {};
struct ItemLevel : Code {};
struct SetName : Identifier {};
struct AsHead : success {};
struct AsItem : success {};

struct Named : Token<ItemName<seq<not_at<sor<Key<"true">, Key<"false">>>, Identifier>>> {};
struct NeedsName : Expect<Named, "a name"> {};
struct Units : opt<Token<ItemUnit>> {};
struct NeedsColumn : Expect<Token<ItemColumn>, "a column's name in double quotes"> {};
struct From : opt<Key<"from">, NeedsColumn> {};
struct Missing : opt<Key<"missing">, Expect<ItemMissing, "a number or text">,
                     star<at<Sign<",">, not_at<identifier_first>>, Sign<",">,
                          Expect<ItemMissing, "a number or text">>> {};
struct Levels : opt<Key<"levels">, Commas<ItemLevel, "a number or text">> {};
struct Value : Expect<ItemValue<Expression>, "an expression"> {};
struct Defined : seq<Expect<Sign<"=">, "`=`">, Value> {};
struct NeedsCode : Expect<ItemValue<Code>, "a number or text"> {};
struct Actor : seq<sor<Named, Token<ItemName<one<'*'>>>>, AsItem> {};
struct Field : seq<Named, Units, sor<seq<Sign<"=">, Value>, seq<From, Missing>>, AsItem> {};
struct Fields : seq<Sign<"(">, Commas<Field, "a field">, Close> {};

template <Keyword> struct Is : success {};
template <Literal Text, Keyword Which, class... Rules>
struct Begins : seq<Key<Text>, Is<Which>, Rules...> {};

struct Statement : seq<Space, sor<eof,
  Begins<"actions", Keyword::Actions,
         Commas<seq<Named, opt<Sign<"=">, list<NeedsCode, Sign<"|">>>, AsItem>, "an action's name">>,
  Begins<"start", Keyword::Start,
         sor<seq<Token<ItemName<one<'?'>>>, AsItem>,
             Commas<seq<Named, opt<Sign<"=">, Value>, AsItem>, "an action or `?`">>>,
  Begins<"label", Keyword::Label, NeedsColumn, Missing, AsHead>,
  Begins<"episode", Keyword::Episode, list<seq<NeedsColumn, AsItem>, Sign<",">>>,
  Begins<"group", Keyword::Group, NeedsColumn, AsHead>,
  Begins<"time", Keyword::Time, NeedsColumn, Units, opt<Key<"every">, Value>, AsHead>,
  Begins<"every", Keyword::Every, Value, AsHead>,
  Begins<"gaps", Keyword::Gaps, Expect<Key<"over">, "`over`">, Value, AsHead>,
  Begins<"input", Keyword::Input, NeedsName, Units, From, Missing, Levels, AsHead>,
  Begins<"output", Keyword::Output, NeedsName, Units, sor<seq<Sign<"=">, Value>, seq<From, Missing>>, AsHead>,
  Begins<"let", Keyword::Let, NeedsName, Defined, AsHead>,
  Begins<"fn", Keyword::Fn, NeedsName, AsHead, Expect<Sign<"(">, "`(`">,
         opt<not_at<one<')'>>, Commas<seq<Named, Units, AsItem>, "a parameter's name">>, Close,
         Defined, AsHead>,
  Begins<"use", Keyword::Use, Expect<sor<Named, Token<ItemColumn>>, "a module, or a file in double quotes">, AsHead>,
  Begins<"unit", Keyword::Unit, Commas<seq<Named, AsItem>, "a unit's name">>,
  Begins<"observe", Keyword::Observe, Commas<Actor, "an action or `*`">, Expect<Sign<":">, "`:`">,
         NeedsName, Expect<Sign<"~">, "`~`">, Value, AsHead>,
  Begins<"features", Keyword::Features, Commas<seq<ItemValue<Expression>, AsItem>, "a feature">>,
  Begins<"functions", Keyword::Functions,
         opt<not_at<eof>, Commas<seq<sor<Named, Token<ItemName<one<'+', '-', '*', '/'>>>>, AsItem>, "a function">>>,
  Begins<"rule", Keyword::Rule, Expect<Actor, "an action or `*`">, Expect<Sign<"->">, "`->`">,
         Expect<Actor, "an action or `*`">, Expect<Key<"when">, "`when`">, Value, AsHead>,
  Begins<"objects", Keyword::Objects, NeedsName, AsHead, Expect<Fields, "`(` and the fields">>,
  Begins<"member", Keyword::Member, NeedsName, Expect<Key<"of">, "`of`">,
         Expect<Token<SetName>, "the name of the objects">, From, AsHead, opt<Fields>>,
  Begins<"missing", Keyword::Missing, Commas<seq<Named, AsItem>, "an input's or output's name">,
         Expect<Key<"when">, "`when`">, Value, AsHead>,
  Complain<"a statement">>, Expect<eof, "the end of the line">> {};
// clang-format on

}  // namespace pilot::grammar
