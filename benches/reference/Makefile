LLVM ?= $(shell llvm-config-22 --prefix)
CXXFLAGS = -std=c++17 -O2 -DNDEBUG -Wall -Wextra -isystem $(LLVM)/include
OBJECTS = main.o natives.o peepholes.o

mlir-ref: $(OBJECTS)
	$(CXX) $^ -o $@.new -L$(LLVM)/lib -Wl,-rpath,$(LLVM)/lib -lMLIRRegisterAllDialects -lMLIR -lLLVM
	mv $@.new $@

$(OBJECTS): reference.h Makefile
