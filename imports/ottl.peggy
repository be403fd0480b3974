// The syntax of the OpenTelemetry Transformation Language. It builds no tree, but lists the names that a text uses.

{{
const namesIn = parts => parts.flat(Infinity).flatMap(part => part?.kind ? [part, ...namesIn(part.inner ?? [])] : []);
}}

Statement = _ parts:(Editor (Where Expression)?) { return namesIn(parts); }
Condition = _ parts:Expression { return namesIn(parts); }

Expression = Term ((And / Or) Term)*
Term = Not? (Value Comparator Value / Boolean / Converter / "(" _ Expression ")" _)

Value = Lambda / Bytes / Sum / String / Boolean / Nil / Symbol / Map / List
Lambda = "(" _ Parameter|.., "," _| ")" _ "=>" _ (Expression !Comparator / Value)
Sum = Operand ([-+*/] _ Operand)*
Operand = ([-+] _)? (Converter / Number / Path / "(" _ Sum ")" _)
Map = "{" _ (String ":" _ Value ("," _)?)* "}" _
List = "[" _ Value* ("," _ Value)* "]" _
Key = "[" _ (String / Sum) "]" _

Editor = &[a-z] @Call
Converter = &[A-Z] Call Key*
Call = name:Name "(" _ given:Argument|.., "," _| ")" _ {
  return { kind: 'call', name, given: given.map(([label, value]) => label ? undefined : value?.text), inner: given };
}
Argument = (@Name "=" ![=>] _)? Value

Path = !Keyword steps:(Word Key*)|1.., "." _| { return { kind: 'path', steps: steps.map(([word]) => word), inner: steps }; }
Symbol = &[A-Z] name:Name { return { kind: 'symbol', name }; }
Parameter = name:(Word / @"_" _) { return { kind: 'parameter', name }; }

Name = @$([a-zA-Z] [a-zA-Z0-9_]*) _
Word = @$([a-z] [a-z0-9_]*) _
Bytes = "0x" [0-9a-fA-F]+ _
Number = (([0-9]+ "." [0-9]* / "." [0-9]+) ([eE] [-+]? [0-9]+)? / [0-9]+) _
String = '"' text:$([^"\\] / &("\\" [abfnrtvxuU0-7"\\]) . .)* '"' _ { return { text }; }
Comparator = ("==" / "!=" / ">=" / "<=" / ">" / "<") _

Keyword = And / Or / Not / Nil / Boolean
And = "and" End
Or = "or" End
Not = "not" End
Nil = "nil" End
Boolean = ("true" / "false") End
Where = "where" ![a-z0-9_] _
End = ![a-zA-Z0-9_] _
_ = [ \t\r\n\f]*
