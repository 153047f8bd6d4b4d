%0:2 = "t.source"() : () -> (vector<2xindex>, index)
%1 = "demo.inc"(%0#0) : (vector<2xindex>) -> f32
%2 = "demo.inc"(%0#1) : (index) -> vector<2xindex>
"demo.scope"(%0#1, %0#0) : (index, vector<2xindex>) -> ()
%3 = "demo.scope"(%0#1) : (index) -> vector<2xindex>
