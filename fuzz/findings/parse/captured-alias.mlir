"t.a"() {a = #t<#map>, b = affine_map<() -> ()>} : () -> ()
