#error "Cerebro leaves out InGrammar; use DomainBuilder, OneOf and Map"
