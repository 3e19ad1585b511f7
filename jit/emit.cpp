#include "jit/emit.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <numbers>
#include <stdexcept>

namespace pilot {
namespace {

using llvm::Value;

class Emitter {
 public:
  Emitter(const KernelSource& source, unsigned lanes, llvm::Module& module)
      : source_(source),
        graph_(source.graph),
        module_(module),
        ir_(module.getContext()),
        lanes_(lanes),
        floats_(llvm::FixedVectorType::get(ir_.getFloatTy(), lanes)),
        ints_(llvm::FixedVectorType::get(ir_.getInt32Ty(), lanes)),
        values_(graph_.size()) {
    llvm::FastMathFlags flags;
    flags.setAllowContract();
    flags.setNoSignedZeros();
    ir_.setFastMathFlags(flags);
  }

  void emit(const std::string& name) {
    llvm::Type* pointer = ir_.getPtrTy();
    llvm::Type* index = ir_.getInt64Ty();
    auto* type = llvm::FunctionType::get(ir_.getVoidTy(),
                                         {pointer, pointer, pointer, pointer, index, index}, false);
    function_ = llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module_);
    function_->addFnAttr("min-legal-vector-width", std::to_string(32 * lanes_));
    function_->addFnAttr(llvm::Attribute::NoUnwind);
    auto* entry = llvm::BasicBlock::Create(module_.getContext(), "entry", function_);
    auto* loop = llvm::BasicBlock::Create(module_.getContext(), "loop", function_);
    auto* exit = llvm::BasicBlock::Create(module_.getContext(), "exit", function_);

    std::vector<NodeId> roots = source_.sums;
    roots.insert(roots.end(), source_.stores.begin(), source_.stores.end());
    const std::vector<NodeId> order = graph_.needed(roots);
    const std::vector<bool> varies = graph_.depends_on(Op::Column);

    ir_.SetInsertPoint(entry);
    for (const NodeId id : order) {
      if (!varies[id]) values_[id] = compute(id);
      if (graph_[id].op == Op::Column) values_[id] = element(Columns, pointer, graph_[id].index());
    }
    std::vector<Value*> stores(source_.stores.size());
    for (size_t i = 0; i < stores.size(); ++i) stores[i] = element(Stores, pointer, i);
    ir_.CreateBr(loop);

    ir_.SetInsertPoint(loop);
    frame_ = ir_.CreatePHI(index, 2);
    frame_->addIncoming(function_->getArg(Begin), entry);
    std::vector<llvm::PHINode*> running(source_.sums.size());
    for (llvm::PHINode*& sum : running) {
      sum = ir_.CreatePHI(floats_, 2);
      sum->addIncoming(constant(0), entry);
    }
    for (const NodeId id : order) {
      if (varies[id]) values_[id] = compute(id);
    }
    for (size_t i = 0; i < stores.size(); ++i) {
      ir_.CreateAlignedStore(number(source_.stores[i]), at_frame(stores[i]), llvm::Align(4));
    }
    for (size_t i = 0; i < running.size(); ++i) {
      running[i]->addIncoming(ir_.CreateFAdd(running[i], number(source_.sums[i])), loop);
    }
    Value* next = ir_.CreateAdd(frame_, ir_.getInt64(lanes_));
    frame_->addIncoming(next, loop);
    ir_.CreateCondBr(ir_.CreateICmpULT(next, function_->getArg(End)), loop, exit);

    ir_.SetInsertPoint(exit);
    for (size_t i = 0; i < running.size(); ++i) add_to_sum(i, running[i]->getIncomingValue(1));
    ir_.CreateRetVoid();
  }

 private:
  enum Argument : unsigned { Columns, Parameters, Stores, Sums, Begin, End };

  Value* element(Argument array, llvm::Type* type, size_t i) {
    return ir_.CreateLoad(type, ir_.CreateConstGEP1_64(type, function_->getArg(array), i));
  }
  Value* at_frame(Value* column) { return ir_.CreateGEP(ir_.getFloatTy(), column, frame_); }
  Value* constant(double value) { return llvm::ConstantFP::get(floats_, value); }
  Value* whole(uint32_t value) { return llvm::ConstantInt::get(ints_, value); }

  // A comparison stays a mask until it is used as a number.
  bool is_mask(NodeId id) const { return values_[id]->getType() != floats_; }
  Value* number(NodeId id) {
    return is_mask(id) ? ir_.CreateSelect(values_[id], constant(1), constant(0)) : values_[id];
  }
  Value* mask(NodeId id) {
    return is_mask(id) ? values_[id] : ir_.CreateFCmpUNE(values_[id], constant(0));
  }

  void add_to_sum(size_t i, Value* lanes) {
    llvm::CallInst* total = ir_.CreateFAddReduce(llvm::ConstantFP::get(ir_.getFloatTy(), 0), lanes);
    total->setHasAllowReassoc(true);
    llvm::Type* real = ir_.getDoubleTy();
    ir_.CreateStore(ir_.CreateFAdd(element(Sums, real, i), ir_.CreateFPExt(total, real)),
                    ir_.CreateConstGEP1_64(real, function_->getArg(Sums), i));
  }

  Value* multiply_add(Value* a, Value* b, Value* c) {
    return ir_.CreateFAdd(ir_.CreateFMul(a, b), c);
  }

  // Highest power first. The coefficients below interpolate at Chebyshev nodes.
  Value* polynomial(Value* x, std::initializer_list<double> coefficients) {
    Value* sum = nullptr;
    for (const double c : coefficients)
      sum = sum == nullptr ? constant(c) : multiply_add(sum, x, constant(c));
    return sum;
  }

  // For x from -87 to 87, to 4e-6.
  Value* exp(Value* x) {
    Value* rounder = constant(0x1.8p23);  // adding it leaves the nearest integer in the low bits
    Value* twos = ir_.CreateFMul(x, constant(std::numbers::log2e));
    Value* shifted = ir_.CreateFAdd(twos, rounder);
    Value* rest = ir_.CreateFSub(twos, ir_.CreateFSub(shifted, rounder));
    Value* power = polynomial(rest, {0.00966636852, 0.0559219758, 0.24022349, 0.693121045, 1});
    Value* exponent = ir_.CreateShl(ir_.CreateBitCast(shifted, ints_), whole(23));
    return ir_.CreateBitCast(ir_.CreateAdd(ir_.CreateBitCast(power, ints_), exponent), floats_);
  }

  // To 9e-6 of the result.
  Value* log(Value* x) {
    constexpr uint32_t root_half = 0x3F3504F3;
    Value* bits = ir_.CreateBitCast(x, ints_);
    Value* exponent = ir_.CreateAShr(ir_.CreateSub(bits, whole(root_half)), whole(23));
    Value* mantissa =
        ir_.CreateBitCast(ir_.CreateSub(bits, ir_.CreateShl(exponent, whole(23))), floats_);
    Value* f = ir_.CreateFSub(mantissa, constant(1));
    Value* ratio = polynomial(
        f, {-0.140216233, 0.219657085, -0.254333564, 0.332659058, -0.499894802, 1.00000374});
    return multiply_add(
        f, ratio, ir_.CreateFMul(ir_.CreateSIToFP(exponent, floats_), constant(std::numbers::ln2)));
  }

  // A sigmoid and its mirror image share one exponential.
  Value* sigmoid(NodeId argument) {
    const bool mirrored = graph_[argument].op == Op::Neg;
    const NodeId base = mirrored ? graph_[argument].args[0] : argument;
    auto& [rising, falling] = sigmoids_[base];
    if (rising == nullptr) {
      Value* z = number(base);
      Value* low = ir_.CreateFNeg(ir_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, z));
      Value* e = exp(ir_.CreateSelect(ir_.CreateFCmpOGT(low, constant(-30)), low, constant(-30)));
      Value* large = ir_.CreateFDiv(constant(1), ir_.CreateFAdd(constant(1), e));
      Value* small = ir_.CreateFMul(e, large);
      Value* positive = ir_.CreateFCmpOGT(z, constant(0));
      rising = ir_.CreateSelect(positive, large, small);
      falling = ir_.CreateSelect(positive, small, large);
    }
    return mirrored ? falling : rising;
  }

  Value* compute(NodeId id) {
    const Node& node = graph_[id];
    const auto arg = [&](size_t i) { return number(node.args[i]); };
    switch (node.op) {
      case Op::Const: return constant(node.value);
      case Op::Param:
        return ir_.CreateVectorSplat(lanes_, element(Parameters, ir_.getFloatTy(), node.index()));
      case Op::Column: return ir_.CreateAlignedLoad(floats_, at_frame(values_[id]), llvm::Align(4));
      case Op::Neg: return ir_.CreateFNeg(arg(0));
      case Op::Abs: return ir_.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, arg(0));
      case Op::Add: return ir_.CreateFAdd(arg(0), arg(1));
      case Op::Sub: return ir_.CreateFSub(arg(0), arg(1));
      case Op::Mul: return ir_.CreateFMul(arg(0), arg(1));
      case Op::Div: return ir_.CreateFDiv(arg(0), arg(1));
      case Op::Exp: return exp(arg(0));
      case Op::Log: return log(arg(0));
      case Op::Sigmoid: return sigmoid(node.args[0]);
      case Op::IsMissing: return ir_.CreateFCmpUNO(arg(0), arg(0));
      case Op::Less: return ir_.CreateFCmpOLT(arg(0), arg(1));
      case Op::Select: return ir_.CreateSelect(mask(node.args[0]), arg(1), arg(2));
      // Features are computed once, in double precision, and reach a kernel as columns.
      case Op::Noise:
      case Op::First:
      case Op::Dwell:
      case Op::Output:
      case Op::Sqrt:
      case Op::Exp2:
      case Op::Expm1:
      case Op::Log1p:
      case Op::Sin:
      case Op::Cos:
      case Op::Tan:
      case Op::Atan:
      case Op::Floor:
      case Op::Round:
      case Op::LogGamma:
      case Op::Digamma:
      case Op::Min:
      case Op::Max:
      case Op::Hypot:
      case Op::Atan2:
      case Op::LessEqual:
      case Op::Equal:
      case Op::NotEqual:
      case Op::Lag:
      case Op::Mean:
      case Op::Std:
      case Op::Ema:
      case Op::Highest:
      case Op::Lowest:
      case Op::Held:
      case Op::AtHighest: break;
    }
    throw std::logic_error("a kernel cannot hold this primitive");
  }

  const KernelSource& source_;
  const Graph& graph_;
  llvm::Module& module_;
  llvm::IRBuilder<> ir_;
  unsigned lanes_;
  llvm::Type* floats_;
  llvm::Type* ints_;
  llvm::Function* function_ = nullptr;
  llvm::PHINode* frame_ = nullptr;
  std::vector<Value*> values_;  // by node; before the loop, a column's is its address
  std::map<NodeId, std::pair<Value*, Value*>> sigmoids_;
};

}  // namespace

void emit_kernel(const KernelSource& source, const std::string& name, unsigned lanes,
                 llvm::Module& module) {
  Emitter(source, lanes, module).emit(name);
}

}  // namespace pilot
