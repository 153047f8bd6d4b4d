//! MLIR's builtin types, and other dialects' types as text.

use crate::{Attr, Context, Name, Type};

/// How an integer type reads its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`: the op decides.
    Signless,
    /// `si32`
    Signed,
    /// `ui32`
    Unsigned,
}

macro_rules! float_kinds {
    ($($variant:ident $keyword:literal $width:literal,)*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FloatKind {
            $(#[doc = concat!("`", $keyword, "`")] $variant,)*
        }

        impl FloatKind {
            /// The format that `keyword` names.
            pub fn from_keyword(keyword: &str) -> Option<Self> {
                match keyword {
                    $($keyword => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The type's spelling.
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                }
            }

            /// The number of bits in a value.
            pub fn width(self) -> u32 {
                match self {
                    $(Self::$variant => $width,)*
                }
            }
        }
    };
}

float_kinds! {
    F16 "f16" 16,
    BF16 "bf16" 16,
    TF32 "tf32" 19,
    F32 "f32" 32,
    F64 "f64" 64,
    F80 "f80" 80,
    F128 "f128" 128,
    F4E2M1FN "f4E2M1FN" 4,
    F6E2M3FN "f6E2M3FN" 6,
    F6E3M2FN "f6E3M2FN" 6,
    F8E3M4 "f8E3M4" 8,
    F8E4M3 "f8E4M3" 8,
    F8E4M3FN "f8E4M3FN" 8,
    F8E4M3FNUZ "f8E4M3FNUZ" 8,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8,
    F8E5M2 "f8E5M2" 8,
    F8E5M2FNUZ "f8E5M2FNUZ" 8,
    F8E8M0FNU "f8E8M0FNU" 8,
}

/// One dimension of a shaped type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dim {
    /// `4`
    Fixed(u64),
    /// `[4]`, in a vector: a multiple of this size.
    Scalable(u64),
    /// `?`
    Dynamic,
}

/// What a [`Type`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's example shows its fields")]
pub enum TypeKind {
    /// `i32`, `si8`, `ui1`
    Integer { width: u32, signedness: Signedness },
    /// `index`
    Index,
    /// `f32`
    Float(FloatKind),
    /// `none`
    None,
    /// `complex<f32>`
    Complex(Type),
    /// `tuple<i1, f32>`
    Tuple(Box<[Type]>),
    /// `(i32) -> i1`
    Function { inputs: Box<[Type]>, results: Box<[Type]> },
    /// `vector<2x[4]xf32>`
    Vector { shape: Box<[Dim]>, element: Type },
    /// `tensor<?x4xf32, #encoding>`, or with no shape `tensor<*xf32>`
    Tensor { shape: Option<Box<[Dim]>>, element: Type, encoding: Option<Attr> },
    /// `memref<?x4xf32, #layout, 1>`, or with no shape `memref<*xf32>`. An identity layout and memory space 0 are `None`.
    MemRef { shape: Option<Box<[Dim]>>, element: Type, layout: Option<Attr>, memory_space: Option<Attr> },
    /// Another dialect's type. In `!llvm.ptr<1>` and `!llvm<ptr<1>>` alike, the data is `ptr<1>`. It may hold references,
    /// as that of [`AttrKind::Opaque`](crate::AttrKind::Opaque) does.
    Opaque { dialect: Name, data: Box<str> },
}

impl Context {
    /// Interns a type. That of a known dialect may get the data of an equal type that is spelled differently.
    pub fn intern_type(&mut self, kind: TypeKind) -> Type {
        match kind {
            TypeKind::Opaque { dialect, data } => self.intern_dialect_type(dialect, data),
            _ => self.types.intern(kind),
        }
    }

    /// What a type is.
    #[inline]
    pub fn type_kind(&self, ty: Type) -> &TypeKind {
        self.types.get(ty)
    }

    /// The signless integer type of `width` bits.
    pub fn int_type(&mut self, width: u32) -> Type {
        self.intern_type(TypeKind::Integer { width, signedness: Signedness::Signless })
    }

    /// The number of bits in an integer or a float.
    pub(crate) fn scalar_width(&self, ty: Type) -> Option<u32> {
        match self.type_kind(ty) {
            TypeKind::Float(kind) => Some(kind.width()),
            _ => self.int_width(ty),
        }
    }

    /// The number of bits in an integer type, or 64 for `index`.
    #[inline]
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        match self.type_kind(ty) {
            TypeKind::Integer { width, .. } => Some(*width),
            TypeKind::Index => Some(64),
            _ => None,
        }
    }
}
