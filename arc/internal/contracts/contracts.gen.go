// Code generated via abigen V2 - DO NOT EDIT.
// This file is a generated binding and any manual changes will be lost.

package contracts

import (
	"bytes"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/accounts/abi/bind/v2"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
)

// Reference imports to suppress errors if they are not otherwise used.
var (
	_ = bytes.Equal
	_ = errors.New
	_ = big.NewInt
	_ = common.Big1
	_ = types.BloomLookup
	_ = abi.ConvertType
)

// DecisionVerifierFinding is an auto generated low-level Go binding around an user-defined struct.
type DecisionVerifierFinding struct {
	Verified   bool
	Answer     string
	Shop       common.Address
	Owner      common.Address
	Invoice    string
	Decision   string
	Reason     string
	Amount     string
	Supplier   string
	Payment    string
	PaymentTx  string
	DecidedAt  string
	Records    *big.Int
	AnchoredAt uint64
}

// MulticallReply is an auto generated low-level Go binding around an user-defined struct.
type MulticallReply struct {
	Success    bool
	ReturnData []byte
}

// MulticallRequest is an auto generated low-level Go binding around an user-defined struct.
type MulticallRequest struct {
	Target       common.Address
	AllowFailure bool
	CallData     []byte
}

// DecisionVerifierMetaData contains all meta data concerning the DecisionVerifier contract.
var DecisionVerifierMetaData = bind.MetaData{
	ABI: "[{\"inputs\":[{\"internalType\":\"contractJournalAnchor\",\"name\":\"registry\",\"type\":\"address\"}],\"stateMutability\":\"nonpayable\",\"type\":\"constructor\"},{\"inputs\":[],\"name\":\"journalAnchor\",\"outputs\":[{\"internalType\":\"contractJournalAnchor\",\"name\":\"\",\"type\":\"address\"}],\"stateMutability\":\"view\",\"type\":\"function\"},{\"inputs\":[{\"internalType\":\"bytes\",\"name\":\"proof\",\"type\":\"bytes\"}],\"name\":\"verify\",\"outputs\":[{\"components\":[{\"internalType\":\"bool\",\"name\":\"verified\",\"type\":\"bool\"},{\"internalType\":\"string\",\"name\":\"answer\",\"type\":\"string\"},{\"internalType\":\"address\",\"name\":\"shop\",\"type\":\"address\"},{\"internalType\":\"address\",\"name\":\"owner\",\"type\":\"address\"},{\"internalType\":\"string\",\"name\":\"invoice\",\"type\":\"string\"},{\"internalType\":\"string\",\"name\":\"decision\",\"type\":\"string\"},{\"internalType\":\"string\",\"name\":\"reason\",\"type\":\"string\"},{\"internalType\":\"string\",\"name\":\"amount\",\"type\":\"string\"},{\"internalType\":\"string\",\"name\":\"supplier\",\"type\":\"string\"},{\"internalType\":\"string\",\"name\":\"payment\",\"type\":\"string\"},{\"internalType\":\"string\",\"name\":\"paymentTx\",\"type\":\"string\"},{\"internalType\":\"string\",\"name\":\"decidedAt\",\"type\":\"string\"},{\"internalType\":\"uint256\",\"name\":\"records\",\"type\":\"uint256\"},{\"internalType\":\"uint64\",\"name\":\"anchoredAt\",\"type\":\"uint64\"}],\"internalType\":\"structDecisionVerifier.Finding\",\"name\":\"finding\",\"type\":\"tuple\"}],\"stateMutability\":\"view\",\"type\":\"function\"}]",
	ID:  "f31d03f92c8fb9b1c874e8448c59742399",
	Bin: "0x60a034606c57601f6115d838819003918201601f19168301916001600160401b03831184841017607157808492602094604052833981010312606c57516001600160a01b0381168103606c5760805260405161155090816100888239608051818181605101526104f10152f35b600080fd5b634e487b7160e01b600052604160045260246000fdfe60806040526003361161001157600080fd5b60003560e01c80638e760afe1461007a5763cf94a5471461003157600080fd5b346100755760003660031901126100755760206040516001600160a01b037f0000000000000000000000000000000000000000000000000000000000000000168152f35b600080fd5b346100755760203660031901126100755760043567ffffffffffffffff8111610075573660238201121561007557806004013567ffffffffffffffff81116100755736602482840101116100755760246100d49201610395565b60405180916020825280511515602083015267ffffffffffffffff6101a06101fe6101e66101ce6101b661019e61018761017161015b8a8c60806001600160a01b03606061013360208601516101c060408701526101e0860190610239565b60408601518316858301529401511691015260808c01518d8203601f190160a08f0152610239565b60a08b01518c8203601f190160c08e0152610239565b60c08a01518b8203601f190160e08d0152610239565b60e08901518a8203601f19016101008c0152610239565b610100880151898203601f19016101208b0152610239565b610120870151888203601f19016101408a0152610239565b610140860151878203601f1901610160890152610239565b610160850151868203601f1901610180880152610239565b92610180810151828601520151166101c08301520390f35b60005b8381106102295750506000910152565b8181015183820152602001610219565b9060209161025281518092818552858086019101610216565b601f01601f1916010190565b90601f8019910116810190811067ffffffffffffffff82111761028057604052565b634e487b7160e01b600052604160045260246000fd5b604051906101c0820182811067ffffffffffffffff8211176102805760405260006101a0838281526060602082015282604082015282606082015260606080820152606060a0820152606060c0820152606060e08201526060610100820152606061012082015260606101408201526060610160820152826101808201520152565b67ffffffffffffffff811161028057601f01601f191660200190565b519067ffffffffffffffff8216820361007557565b908160609103126100755780519161036f604061036860208501610334565b9301610334565b90565b9190820391821161037f57565b634e487b7160e01b600052601160045260246000fd5b9161039e610296565b918301926020818503126100755780359067ffffffffffffffff821161007557019260a084820312610075576040519060a0820182811067ffffffffffffffff8211176102805760405284356001600160a01b0381168103610075578252602082019460208101358652604083019060408101358252606081013567ffffffffffffffff811161007557810183601f820112156100755780359067ffffffffffffffff8211610280578160051b6040519261045c602083018561025e565b83526020808401918301019186831161007557602001905b828210610a1d57505050606085015260808101359067ffffffffffffffff8211610075570182601f82011215610075578035906104b082610318565b936104be604051958661025e565b82855260208383010111610075578160009260208093018387013784010152608083019182528551906001600160a01b037f000000000000000000000000000000000000000000000000000000000000000016916001600160a01b0385511690604051917f05d85eda0000000000000000000000000000000000000000000000000000000083526004830152602082602481875afa9182156108cb576000926109e9575b50101561097a578351875160405163b84d1ed960e01b81526001600160a01b03909216600483015260248201529596949594606086604481865afa9586156108cb57600090600090600098610947575b509067ffffffffffffffff6105c8921687610aa6565b156108d7579087929151806107a9575b5050506105e59151610c6c565b1561073d579067ffffffffffffffff91600185526000806001600160a01b03606093604051610614868261025e565b602481527f41636365707465643a2074686520616e63686f7220686f6c647320746869732060208201527f7465787400000000000000000000000000000000000000000000000000000000604082015260208a01528181511660408a0152511660405160208101907f8da5cb5b000000000000000000000000000000000000000000000000000000008252600481526106ae60248261025e565b51915afa3d15610736573d906106c382610318565b916106d1604051938461025e565b82523d6000602084013e5b8061072b575b6106f2575b5050166101a0830152565b6001600160a01b0390602081519101519060208110610719575b50169085015238806106e7565b6000199060200360031b1b163861070c565b5060208151146106e2565b81906106dc565b905061036f9192506040519061075460608361025e565b603382527f526566757365643a206e6f742061204d414e494645535420746861742074686960208301527f7320636f6e74726163742063616e2072656164000000000000000000000000006040830152610a2d565b909192506001600160a01b0385511690600019810190811161037f5760405163b84d1ed960e01b81526001600160a01b03929092166004830152602482015291606090839060449082905afa9182156108cb5760009261088d575b5067ffffffffffffffff905191161161082057843880806105d8565b50905061036f9192506040519061083860608361025e565b602c82527f526566757365643a20616e206561726c69657220616e63686f7220636f76657260208301527f73207468697320656e74727900000000000000000000000000000000000000006040830152610a2d565b67ffffffffffffffff9192506108ba9060603d6060116108c4575b6108b2818361025e565b810190610349565b5090509190610804565b503d6108a8565b6040513d6000823e3d90fd5b50505050905061036f919250604051906108f260608361025e565b602b82527f526566757365643a2074686520616e63686f7220646f6573206e6f7420686f6c60208301527f64207468697320746578740000000000000000000000000000000000000000006040830152610a2d565b67ffffffffffffffff98506105c89250610970915060603d6060116108c4576108b2818361025e565b98909192506105b2565b50505090925061036f91506040519061099460608361025e565b602482527f526566757365643a207468652073686f7020686173206e6f207375636820616e60208301527f63686f72000000000000000000000000000000000000000000000000000000006040830152610a2d565b9091506020813d602011610a15575b81610a056020938361025e565b8101031261007557519038610562565b3d91506109f8565b8135815260209182019101610474565b6001600160a01b0390929192610a41610296565b93602085015251166040830152565b600019811461037f5760010190565b9190604051927f010000000000000000000000000000000000000000000000000000000000000060208501526021840152604183015260418252610aa460618361025e565b565b91909160408101908382511015610c285760206000610ad660808401518360405192828480945193849201610216565b8101039060025afa156108cb5760206000610b1b815160405184810191848352602182015260218152610b0a60418261025e565b604051928392839251928391610216565b8101039060025afa156108cb57600051936000925190600019810190811161037f5790815b610b5d5750506060015151149182610b5757505090565b14919050565b600180821614808015610c1f575b610b7f575b5060011c9060011c9081610b40565b909593606084015180518214610c1257610b9882610a50565b958151831015610bfc5760209384610bd79360009560051b010151908414610bee5790610bc491610a5f565b8360405192828480945193849201610216565b8101039060025afa156108cb576000519438610b70565b610bf791610a5f565b610bc4565b634e487b7160e01b600052603260045260246000fd5b5050505050505050600090565b50828210610b6b565b50505050600090565b60405190610c4060408361025e565b600282527f5c220000000000000000000000000000000000000000000000000000000000006020830152565b9091604051926060840184811067ffffffffffffffff8211176102805760405282845260208401600081526040850193600185526040946020610cec610ce68851610cb78a8261025e565b601181527f656d62636f2d6a6f75726e616c2d76310a000000000000000000000000000000848201528a61118c565b896112d9565b510361113057610d318651610d01888261025e565b600881527f0a7b226174223a2200000000000000000000000000000000000000000000000060208201528861118c565b610160850152610d768651610d46888261025e565b601881527f222c22626f6479223a227b5c22616d6f756e745c223a5c22000000000000000060208201528861118c565b60e0850152610dba8651610d8a888261025e565b601081527f5c222c5c2263686f6963655c223a5c220000000000000000000000000000000060208201528861118c565b60a0850152610dfe8651610dce888261025e565b601081527f5c222c5c22656e74726965735c223a5b000000000000000000000000000000006020820152886113c6565b15611125575b6101808401935b81511515806110df575b15610ec9578451610e2581610a50565b8652610e7b575b6020610e48610e42610e3c610c31565b8b61118c565b8a6112d9565b5103610e6e57610e5f610e59610c31565b896113c6565b610e0b57600087890152610e0b565b5050505050915050600090565b610eba8751610e8a898261025e565b600181527f2c000000000000000000000000000000000000000000000000000000000000006020820152896113c6565b610e2c57600087890152610e2c565b909350959194909395610f118251610ee1848261025e565b600f81527f2c5c227061796d656e745c223a5c22000000000000000000000000000000000060208201528461118c565b610120820152610f5f610f598351610f29858261025e565b601481527f5c222c5c22726561736f6e5f6865785c223a5c2200000000000000000000000060208201528561118c565b846112d9565b60c0820152610fa38251610f73848261025e565b601181527f5c222c5c2273657373696f6e5c223a5c2200000000000000000000000000000060208201528461118c565b50610fe6610f598351610fb6858261025e565b601681527f5c222c5c22737570706c6965725f6865785c223a5c220000000000000000000060208201528561118c565b61010082015261102b8251610ffb848261025e565b600c81527f5c222c5c2274785c223a5c22000000000000000000000000000000000000000060208201528461118c565b61014082015260806110728351611042858261025e565b601081527f5c227d222c22696e766f696365223a220000000000000000000000000000000060208201528561118c565b9101526110b48151611084838261025e565b601f81527f222c226b696e64223a224d414e4946455354222c2272756e223a6e756c6c7d006020820152836113c6565b156110d3575b505051151591826110ca57505090565b51905114919050565b600091015238806110ba565b5061111f87516110ef898261025e565b600181527f5d000000000000000000000000000000000000000000000000000000000000006020820152896113c6565b15610e15565b600086880152610e04565b50505050915050600090565b908151811015610bfc570160200190565b9061115782610318565b611164604051918261025e565b8281528092611175601f1991610318565b0190602036910137565b9190820180921161037f57565b9061119790826113c6565b156112cd575b6040810151156112c757602081519101908151805b82518110156112c1576001600160f81b03196111ce828561113c565b51167f20000000000000000000000000000000000000000000000000000000000000008110908115611297575b811561126d575b5061120f576001016111b2565b935b61122361121e8387610372565b61114d565b9460005b865181101561126557806001600160f81b031961124f6112496001948861117f565b8861113c565b511660001a61125e828a61113c565b5301611227565b509093525050565b7f5c0000000000000000000000000000000000000000000000000000000000000091501438611202565b7f2200000000000000000000000000000000000000000000000000000000000000811491506111fb565b93611211565b50606090565b6000604082015261119d565b919091600180845116146113ba575b6112f5835160011c61114d565b9060005b82518110156113b4578060011b7f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff8216820361037f5760f061134f6001600160f81b0319611347848a61113c565b51168561144e565b60041b16600091600181018091116113a057600193929160ff6113876001600160f81b031961137f81958d61113c565b51168861144e565b161760f81b16901a611399828661113c565b53016112f9565b602483634e487b7160e01b81526011600452fd5b50509150565b600060408201526112e8565b908151516113da6020840191825190610372565b8251116114465760005b8251811015611430576001600160f81b031961140c855161140684865161117f565b9061113c565b51166001600160f81b0319611421838661113c565b511603610c28576001016113e4565b50915061143f9051825161117f565b9052600190565b505050600090565b906001600160f81b031981167f300000000000000000000000000000000000000000000000000000000000000081101580611519575b611504577f610000000000000000000000000000000000000000000000000000000000000081101590816114d9575b506114c5575060406000910152600090565b60f81c60561901905060ff811161037f5790565b7f660000000000000000000000000000000000000000000000000000000000000091501115386114b3565b5060f81c602f1901905060ff811161037f5790565b507f390000000000000000000000000000000000000000000000000000000000000081111561148456fea164736f6c6343000827000a",
}

// DecisionVerifier is an auto generated Go binding around an Ethereum contract.
type DecisionVerifier struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *DecisionVerifier) GetABI() abi.ABI {
	return c.abi
}

// NewDecisionVerifier creates a new instance of DecisionVerifier.
func NewDecisionVerifier() *DecisionVerifier {
	parsed, err := DecisionVerifierMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &DecisionVerifier{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *DecisionVerifier) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackConstructor is the Go binding used to pack the parameters required for
// contract deployment.
//
// Solidity: constructor(address registry) returns()
func (decisionVerifier *DecisionVerifier) PackConstructor(registry common.Address) []byte {
	enc, err := decisionVerifier.abi.Pack("", registry)
	if err != nil {
		panic(err)
	}
	return enc
}

// PackJournalAnchor is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xcf94a547.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function journalAnchor() view returns(address)
func (decisionVerifier *DecisionVerifier) PackJournalAnchor() []byte {
	enc, err := decisionVerifier.abi.Pack("journalAnchor")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackJournalAnchor is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xcf94a547.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function journalAnchor() view returns(address)
func (decisionVerifier *DecisionVerifier) TryPackJournalAnchor() ([]byte, error) {
	return decisionVerifier.abi.Pack("journalAnchor")
}

// UnpackJournalAnchor is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xcf94a547.
//
// Solidity: function journalAnchor() view returns(address)
func (decisionVerifier *DecisionVerifier) UnpackJournalAnchor(data []byte) (common.Address, error) {
	out, err := decisionVerifier.abi.Unpack("journalAnchor", data)
	if err != nil {
		return *new(common.Address), err
	}
	out0 := *abi.ConvertType(out[0], new(common.Address)).(*common.Address)
	return out0, nil
}

// PackVerify is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x8e760afe.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function verify(bytes proof) view returns((bool,string,address,address,string,string,string,string,string,string,string,string,uint256,uint64) finding)
func (decisionVerifier *DecisionVerifier) PackVerify(proof []byte) []byte {
	enc, err := decisionVerifier.abi.Pack("verify", proof)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackVerify is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x8e760afe.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function verify(bytes proof) view returns((bool,string,address,address,string,string,string,string,string,string,string,string,uint256,uint64) finding)
func (decisionVerifier *DecisionVerifier) TryPackVerify(proof []byte) ([]byte, error) {
	return decisionVerifier.abi.Pack("verify", proof)
}

// UnpackVerify is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x8e760afe.
//
// Solidity: function verify(bytes proof) view returns((bool,string,address,address,string,string,string,string,string,string,string,string,uint256,uint64) finding)
func (decisionVerifier *DecisionVerifier) UnpackVerify(data []byte) (DecisionVerifierFinding, error) {
	out, err := decisionVerifier.abi.Unpack("verify", data)
	if err != nil {
		return *new(DecisionVerifierFinding), err
	}
	out0 := *abi.ConvertType(out[0], new(DecisionVerifierFinding)).(*DecisionVerifierFinding)
	return out0, nil
}

// JournalAnchorMetaData contains all meta data concerning the JournalAnchor contract.
var JournalAnchorMetaData = bind.MetaData{
	ABI: "[{\"inputs\":[{\"internalType\":\"address\",\"name\":\"shop\",\"type\":\"address\"},{\"internalType\":\"address\",\"name\":\"caller\",\"type\":\"address\"}],\"name\":\"NotShopAgent\",\"type\":\"error\"},{\"inputs\":[{\"internalType\":\"uint64\",\"name\":\"last\",\"type\":\"uint64\"},{\"internalType\":\"uint64\",\"name\":\"size\",\"type\":\"uint64\"}],\"name\":\"SizeMustGrow\",\"type\":\"error\"},{\"anonymous\":false,\"inputs\":[{\"indexed\":true,\"internalType\":\"address\",\"name\":\"shop\",\"type\":\"address\"},{\"indexed\":true,\"internalType\":\"uint256\",\"name\":\"index\",\"type\":\"uint256\"},{\"indexed\":false,\"internalType\":\"bytes32\",\"name\":\"root\",\"type\":\"bytes32\"},{\"indexed\":false,\"internalType\":\"uint64\",\"name\":\"size\",\"type\":\"uint64\"},{\"indexed\":false,\"internalType\":\"address\",\"name\":\"agent\",\"type\":\"address\"}],\"name\":\"Anchored\",\"type\":\"event\"},{\"inputs\":[{\"internalType\":\"address\",\"name\":\"shop\",\"type\":\"address\"},{\"internalType\":\"bytes32\",\"name\":\"root\",\"type\":\"bytes32\"},{\"internalType\":\"uint64\",\"name\":\"size\",\"type\":\"uint64\"}],\"name\":\"anchor\",\"outputs\":[],\"stateMutability\":\"nonpayable\",\"type\":\"function\"},{\"inputs\":[{\"internalType\":\"address\",\"name\":\"shop\",\"type\":\"address\"},{\"internalType\":\"uint256\",\"name\":\"index\",\"type\":\"uint256\"}],\"name\":\"anchorAt\",\"outputs\":[{\"internalType\":\"bytes32\",\"name\":\"root\",\"type\":\"bytes32\"},{\"internalType\":\"uint64\",\"name\":\"size\",\"type\":\"uint64\"},{\"internalType\":\"uint64\",\"name\":\"anchoredAt\",\"type\":\"uint64\"}],\"stateMutability\":\"view\",\"type\":\"function\"},{\"inputs\":[{\"internalType\":\"address\",\"name\":\"shop\",\"type\":\"address\"}],\"name\":\"count\",\"outputs\":[{\"internalType\":\"uint256\",\"name\":\"\",\"type\":\"uint256\"}],\"stateMutability\":\"view\",\"type\":\"function\"},{\"inputs\":[{\"internalType\":\"address\",\"name\":\"shop\",\"type\":\"address\"}],\"name\":\"latest\",\"outputs\":[{\"internalType\":\"bytes32\",\"name\":\"root\",\"type\":\"bytes32\"},{\"internalType\":\"uint64\",\"name\":\"size\",\"type\":\"uint64\"},{\"internalType\":\"uint64\",\"name\":\"anchoredAt\",\"type\":\"uint64\"}],\"stateMutability\":\"view\",\"type\":\"function\"}]",
	ID:  "1aea4856713142d784028a144e06016256",
	Bin: "0x608080604052346015576104d7908161001b8239f35b600080fdfe6080806040526003361161001257600080fd5b60003560e01c90816305d85eda146103c1575080634a4aac1a1461039d57806372113990146100a35763b84d1ed91461004a57600080fd5b3461009e57604036600319011261009e5761009a6100726100696103f7565b6024359061048c565b6040805193845267ffffffffffffffff92831660208501529116908201529081906060820190565b0390f35b600080fd5b3461009e57606036600319011261009e576100bc6103f7565b602435906044359067ffffffffffffffff821680920361009e576001600160a01b0316906040517ff5ff5c76000000000000000000000000000000000000000000000000000000008152602081600481865afa9081156103915760009161031e575b506001600160a01b03339116036102ec5781600052600060205260406000209081549384156000146102ab5767ffffffffffffffff60005b16808311156102795750604051916060830183811067ffffffffffffffff8211176102635760405281835260208301818152604084019467ffffffffffffffff421686526801000000000000000088101561026357876101bb9160018201815561045a565b95909561024d5767ffffffffffffffff60017f43b27bbcc30d83e472a4d786d61d916f13538c0f4fbe09e1d09b2328334cfdf397606097518155019251167fffffffffffffffffffffffffffffffff000000000000000000000000000000006fffffffffffffffff00000000000000008454935160401b169216171790556040519182526020820152336040820152a3005b634e487b7160e01b600052600060045260246000fd5b634e487b7160e01b600052604160045260246000fd5b90507f364726080000000000000000000000000000000000000000000000000000000060005260045260245260446000fd5b60001985018581116102d65767ffffffffffffffff60016102cd82938761045a565b50015416610156565b634e487b7160e01b600052601160045260246000fd5b507f1bfa2762000000000000000000000000000000000000000000000000000000006000526004523360245260446000fd5b60203d60201161038a575b601f8101601f1916820167ffffffffffffffff811183821017610376576020918391604052810103126103725751906001600160a01b038216820361036f57508461011e565b80fd5b5080fd5b602484634e487b7160e01b81526041600452fd5b503d610329565b6040513d6000823e3d90fd5b3461009e57602036600319011261009e5761009a6100726103bc6103f7565b61040d565b3461009e57602036600319011261009e576020906001600160a01b036103e56103f7565b16600052600082526040600020548152f35b600435906001600160a01b038216820361009e57565b906000916000916000916001600160a01b038116600052600060205260406000205480610438575050565b91945092506000198101915081116102d6576104539161048c565b9192909190565b80548210156104765760005260206000209060011b0190600090565b634e487b7160e01b600052603260045260246000fd5b906001600160a01b036104ac92166000526000602052604060002061045a565b5060018154910154909167ffffffffffffffff8083169260401c169056fea164736f6c6343000827000a",
}

// JournalAnchor is an auto generated Go binding around an Ethereum contract.
type JournalAnchor struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *JournalAnchor) GetABI() abi.ABI {
	return c.abi
}

// NewJournalAnchor creates a new instance of JournalAnchor.
func NewJournalAnchor() *JournalAnchor {
	parsed, err := JournalAnchorMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &JournalAnchor{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *JournalAnchor) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackAnchor is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x72113990.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function anchor(address shop, bytes32 root, uint64 size) returns()
func (journalAnchor *JournalAnchor) PackAnchor(shop common.Address, root [32]byte, size uint64) []byte {
	enc, err := journalAnchor.abi.Pack("anchor", shop, root, size)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackAnchor is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x72113990.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function anchor(address shop, bytes32 root, uint64 size) returns()
func (journalAnchor *JournalAnchor) TryPackAnchor(shop common.Address, root [32]byte, size uint64) ([]byte, error) {
	return journalAnchor.abi.Pack("anchor", shop, root, size)
}

// PackAnchorAt is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xb84d1ed9.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function anchorAt(address shop, uint256 index) view returns(bytes32 root, uint64 size, uint64 anchoredAt)
func (journalAnchor *JournalAnchor) PackAnchorAt(shop common.Address, index *big.Int) []byte {
	enc, err := journalAnchor.abi.Pack("anchorAt", shop, index)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackAnchorAt is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xb84d1ed9.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function anchorAt(address shop, uint256 index) view returns(bytes32 root, uint64 size, uint64 anchoredAt)
func (journalAnchor *JournalAnchor) TryPackAnchorAt(shop common.Address, index *big.Int) ([]byte, error) {
	return journalAnchor.abi.Pack("anchorAt", shop, index)
}

// AnchorAtOutput serves as a container for the return parameters of contract
// method AnchorAt.
type AnchorAtOutput struct {
	Root       [32]byte
	Size       uint64
	AnchoredAt uint64
}

// UnpackAnchorAt is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xb84d1ed9.
//
// Solidity: function anchorAt(address shop, uint256 index) view returns(bytes32 root, uint64 size, uint64 anchoredAt)
func (journalAnchor *JournalAnchor) UnpackAnchorAt(data []byte) (AnchorAtOutput, error) {
	out, err := journalAnchor.abi.Unpack("anchorAt", data)
	outstruct := new(AnchorAtOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Root = *abi.ConvertType(out[0], new([32]byte)).(*[32]byte)
	outstruct.Size = *abi.ConvertType(out[1], new(uint64)).(*uint64)
	outstruct.AnchoredAt = *abi.ConvertType(out[2], new(uint64)).(*uint64)
	return *outstruct, nil
}

// PackCount is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x05d85eda.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function count(address shop) view returns(uint256)
func (journalAnchor *JournalAnchor) PackCount(shop common.Address) []byte {
	enc, err := journalAnchor.abi.Pack("count", shop)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackCount is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x05d85eda.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function count(address shop) view returns(uint256)
func (journalAnchor *JournalAnchor) TryPackCount(shop common.Address) ([]byte, error) {
	return journalAnchor.abi.Pack("count", shop)
}

// UnpackCount is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x05d85eda.
//
// Solidity: function count(address shop) view returns(uint256)
func (journalAnchor *JournalAnchor) UnpackCount(data []byte) (*big.Int, error) {
	out, err := journalAnchor.abi.Unpack("count", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// PackLatest is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x4a4aac1a.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function latest(address shop) view returns(bytes32 root, uint64 size, uint64 anchoredAt)
func (journalAnchor *JournalAnchor) PackLatest(shop common.Address) []byte {
	enc, err := journalAnchor.abi.Pack("latest", shop)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackLatest is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x4a4aac1a.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function latest(address shop) view returns(bytes32 root, uint64 size, uint64 anchoredAt)
func (journalAnchor *JournalAnchor) TryPackLatest(shop common.Address) ([]byte, error) {
	return journalAnchor.abi.Pack("latest", shop)
}

// LatestOutput serves as a container for the return parameters of contract
// method Latest.
type LatestOutput struct {
	Root       [32]byte
	Size       uint64
	AnchoredAt uint64
}

// UnpackLatest is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x4a4aac1a.
//
// Solidity: function latest(address shop) view returns(bytes32 root, uint64 size, uint64 anchoredAt)
func (journalAnchor *JournalAnchor) UnpackLatest(data []byte) (LatestOutput, error) {
	out, err := journalAnchor.abi.Unpack("latest", data)
	outstruct := new(LatestOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Root = *abi.ConvertType(out[0], new([32]byte)).(*[32]byte)
	outstruct.Size = *abi.ConvertType(out[1], new(uint64)).(*uint64)
	outstruct.AnchoredAt = *abi.ConvertType(out[2], new(uint64)).(*uint64)
	return *outstruct, nil
}

// JournalAnchorAnchored represents a Anchored event raised by the JournalAnchor contract.
type JournalAnchorAnchored struct {
	Shop  common.Address
	Index *big.Int
	Root  [32]byte
	Size  uint64
	Agent common.Address
	Raw   *types.Log // Blockchain specific contextual infos
}

const JournalAnchorAnchoredEventName = "Anchored"

// ContractEventName returns the user-defined event name.
func (JournalAnchorAnchored) ContractEventName() string {
	return JournalAnchorAnchoredEventName
}

// UnpackAnchoredEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event Anchored(address indexed shop, uint256 indexed index, bytes32 root, uint64 size, address agent)
func (journalAnchor *JournalAnchor) UnpackAnchoredEvent(log *types.Log) (*JournalAnchorAnchored, error) {
	event := "Anchored"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != journalAnchor.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(JournalAnchorAnchored)
	if len(log.Data) > 0 {
		if err := journalAnchor.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range journalAnchor.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// UnpackError attempts to decode the provided error data using user-defined
// error definitions.
func (journalAnchor *JournalAnchor) UnpackError(raw []byte) (any, error) {
	if bytes.Equal(raw[:4], journalAnchor.abi.Errors["NotShopAgent"].ID.Bytes()[:4]) {
		return journalAnchor.UnpackNotShopAgentError(raw[4:])
	}
	if bytes.Equal(raw[:4], journalAnchor.abi.Errors["SizeMustGrow"].ID.Bytes()[:4]) {
		return journalAnchor.UnpackSizeMustGrowError(raw[4:])
	}
	return nil, errors.New("Unknown error")
}

// JournalAnchorNotShopAgent represents a NotShopAgent error raised by the JournalAnchor contract.
type JournalAnchorNotShopAgent struct {
	Shop   common.Address
	Caller common.Address
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NotShopAgent(address shop, address caller)
func JournalAnchorNotShopAgentErrorID() common.Hash {
	return common.HexToHash("0x1bfa2762c5b43c2c4dcc2938c57b6241bf964acfc00c3c2abe4a7aa65b219e22")
}

// UnpackNotShopAgentError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NotShopAgent(address shop, address caller)
func (journalAnchor *JournalAnchor) UnpackNotShopAgentError(raw []byte) (*JournalAnchorNotShopAgent, error) {
	out := new(JournalAnchorNotShopAgent)
	if err := journalAnchor.abi.UnpackIntoInterface(out, "NotShopAgent", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// JournalAnchorSizeMustGrow represents a SizeMustGrow error raised by the JournalAnchor contract.
type JournalAnchorSizeMustGrow struct {
	Last uint64
	Size uint64
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error SizeMustGrow(uint64 last, uint64 size)
func JournalAnchorSizeMustGrowErrorID() common.Hash {
	return common.HexToHash("0x36472608a43966f05878f9f0c62423a26974d6d0c5ddb2e9781f6af3dc439f23")
}

// UnpackSizeMustGrowError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error SizeMustGrow(uint64 last, uint64 size)
func (journalAnchor *JournalAnchor) UnpackSizeMustGrowError(raw []byte) (*JournalAnchorSizeMustGrow, error) {
	out := new(JournalAnchorSizeMustGrow)
	if err := journalAnchor.abi.UnpackIntoInterface(out, "SizeMustGrow", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// MulticallMetaData contains all meta data concerning the Multicall contract.
var MulticallMetaData = bind.MetaData{
	ABI: "[{\"inputs\":[{\"internalType\":\"uint256\",\"name\":\"position\",\"type\":\"uint256\"},{\"internalType\":\"bytes\",\"name\":\"reason\",\"type\":\"bytes\"}],\"name\":\"RequestFailed\",\"type\":\"error\"},{\"inputs\":[{\"components\":[{\"internalType\":\"address\",\"name\":\"target\",\"type\":\"address\"},{\"internalType\":\"bool\",\"name\":\"allowFailure\",\"type\":\"bool\"},{\"internalType\":\"bytes\",\"name\":\"callData\",\"type\":\"bytes\"}],\"internalType\":\"structMulticall.Request[]\",\"name\":\"requests\",\"type\":\"tuple[]\"}],\"name\":\"aggregate3\",\"outputs\":[{\"components\":[{\"internalType\":\"bool\",\"name\":\"success\",\"type\":\"bool\"},{\"internalType\":\"bytes\",\"name\":\"returnData\",\"type\":\"bytes\"}],\"internalType\":\"structMulticall.Reply[]\",\"name\":\"replies\",\"type\":\"tuple[]\"}],\"stateMutability\":\"payable\",\"type\":\"function\"},{\"inputs\":[],\"name\":\"getBlockNumber\",\"outputs\":[{\"internalType\":\"uint256\",\"name\":\"\",\"type\":\"uint256\"}],\"stateMutability\":\"view\",\"type\":\"function\"},{\"inputs\":[],\"name\":\"getChainId\",\"outputs\":[{\"internalType\":\"uint256\",\"name\":\"\",\"type\":\"uint256\"}],\"stateMutability\":\"view\",\"type\":\"function\"},{\"inputs\":[],\"name\":\"getCurrentBlockTimestamp\",\"outputs\":[{\"internalType\":\"uint256\",\"name\":\"\",\"type\":\"uint256\"}],\"stateMutability\":\"view\",\"type\":\"function\"}]",
	ID:  "284a4a55541715dbe2127d1373bf126ee2",
	Bin: "0x60808060405234601557610432908161001b8239f35b600080fdfe6080806040526003361161001257600080fd5b60003560e01c9081630f28c97d14610321575080633408e4701461030657806342cbb15c146102eb576382ad56cb1461004a57600080fd5b60203660031901126102a75760043567ffffffffffffffff81116102a757366023820112156102a757806004013567ffffffffffffffff81116102a7576024820191602436918360051b0101116102a7576100ac6100a7826103c1565b61039b565b81815291601f196100bc836103c1565b0160005b8181106102ca57505060005b82811061014e57836040518091602082016020835281518091526040830190602060408260051b8601019301916000905b82821061010c57505050500390f35b9193600191939550602061013e8192603f198a82030186526040838a518051151584520151918185820152019061033a565b96019201920185949391926100fd565b6101598184846103d9565b3573ffffffffffffffffffffffffffffffffffffffff811681036102a7576101828285856103d9565b604081013590601e19813603018212156102a757019081359167ffffffffffffffff83116102a7576020019082360382136102a75782600080949381946040519384928337810182815203925af13d156102c2573d9067ffffffffffffffff82116102ac576101fa601f8301601f191660200161039b565b9182523d6000602084013e5b1590818061028c575b61024557906001929161022061037b565b9115825260208201526102338287610411565b5261023e8186610411565b50016100cc565b826102886040519283927f489013db000000000000000000000000000000000000000000000000000000008452600484015260406024840152604483019061033a565b0390fd5b50602061029a8487876103d9565b013580159081151461020f575b600080fd5b634e487b7160e01b600052604160045260246000fd5b606090610206565b6020906102d561037b565b60008152606083820152828288010152016100c0565b346102a75760003660031901126102a7576020604051438152f35b346102a75760003660031901126102a7576020604051468152f35b346102a75760003660031901126102a757602090428152f35b919082519283825260005b848110610366575050826000602080949584010152601f8019910116010190565b80602080928401015182828601015201610345565b604051906040820182811067ffffffffffffffff8211176102ac57604052565b6040519190601f01601f1916820167ffffffffffffffff8111838210176102ac57604052565b67ffffffffffffffff81116102ac5760051b60200190565b91908110156103fb5760051b81013590605e19813603018212156102a7570190565b634e487b7160e01b600052603260045260246000fd5b80518210156103fb5760209160051b01019056fea164736f6c6343000827000a",
}

// Multicall is an auto generated Go binding around an Ethereum contract.
type Multicall struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *Multicall) GetABI() abi.ABI {
	return c.abi
}

// NewMulticall creates a new instance of Multicall.
func NewMulticall() *Multicall {
	parsed, err := MulticallMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &Multicall{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *Multicall) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackAggregate3 is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x82ad56cb.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function aggregate3((address,bool,bytes)[] requests) payable returns((bool,bytes)[] replies)
func (multicall *Multicall) PackAggregate3(requests []MulticallRequest) []byte {
	enc, err := multicall.abi.Pack("aggregate3", requests)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackAggregate3 is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x82ad56cb.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function aggregate3((address,bool,bytes)[] requests) payable returns((bool,bytes)[] replies)
func (multicall *Multicall) TryPackAggregate3(requests []MulticallRequest) ([]byte, error) {
	return multicall.abi.Pack("aggregate3", requests)
}

// UnpackAggregate3 is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x82ad56cb.
//
// Solidity: function aggregate3((address,bool,bytes)[] requests) payable returns((bool,bytes)[] replies)
func (multicall *Multicall) UnpackAggregate3(data []byte) ([]MulticallReply, error) {
	out, err := multicall.abi.Unpack("aggregate3", data)
	if err != nil {
		return *new([]MulticallReply), err
	}
	out0 := *abi.ConvertType(out[0], new([]MulticallReply)).(*[]MulticallReply)
	return out0, nil
}

// PackGetBlockNumber is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x42cbb15c.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getBlockNumber() view returns(uint256)
func (multicall *Multicall) PackGetBlockNumber() []byte {
	enc, err := multicall.abi.Pack("getBlockNumber")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetBlockNumber is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x42cbb15c.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getBlockNumber() view returns(uint256)
func (multicall *Multicall) TryPackGetBlockNumber() ([]byte, error) {
	return multicall.abi.Pack("getBlockNumber")
}

// UnpackGetBlockNumber is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x42cbb15c.
//
// Solidity: function getBlockNumber() view returns(uint256)
func (multicall *Multicall) UnpackGetBlockNumber(data []byte) (*big.Int, error) {
	out, err := multicall.abi.Unpack("getBlockNumber", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// PackGetChainId is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x3408e470.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getChainId() view returns(uint256)
func (multicall *Multicall) PackGetChainId() []byte {
	enc, err := multicall.abi.Pack("getChainId")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetChainId is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x3408e470.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getChainId() view returns(uint256)
func (multicall *Multicall) TryPackGetChainId() ([]byte, error) {
	return multicall.abi.Pack("getChainId")
}

// UnpackGetChainId is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x3408e470.
//
// Solidity: function getChainId() view returns(uint256)
func (multicall *Multicall) UnpackGetChainId(data []byte) (*big.Int, error) {
	out, err := multicall.abi.Unpack("getChainId", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// PackGetCurrentBlockTimestamp is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x0f28c97d.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function getCurrentBlockTimestamp() view returns(uint256)
func (multicall *Multicall) PackGetCurrentBlockTimestamp() []byte {
	enc, err := multicall.abi.Pack("getCurrentBlockTimestamp")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackGetCurrentBlockTimestamp is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x0f28c97d.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function getCurrentBlockTimestamp() view returns(uint256)
func (multicall *Multicall) TryPackGetCurrentBlockTimestamp() ([]byte, error) {
	return multicall.abi.Pack("getCurrentBlockTimestamp")
}

// UnpackGetCurrentBlockTimestamp is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x0f28c97d.
//
// Solidity: function getCurrentBlockTimestamp() view returns(uint256)
func (multicall *Multicall) UnpackGetCurrentBlockTimestamp(data []byte) (*big.Int, error) {
	out, err := multicall.abi.Unpack("getCurrentBlockTimestamp", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// UnpackError attempts to decode the provided error data using user-defined
// error definitions.
func (multicall *Multicall) UnpackError(raw []byte) (any, error) {
	if bytes.Equal(raw[:4], multicall.abi.Errors["RequestFailed"].ID.Bytes()[:4]) {
		return multicall.UnpackRequestFailedError(raw[4:])
	}
	return nil, errors.New("Unknown error")
}

// MulticallRequestFailed represents a RequestFailed error raised by the Multicall contract.
type MulticallRequestFailed struct {
	Position *big.Int
	Reason   []byte
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error RequestFailed(uint256 position, bytes reason)
func MulticallRequestFailedErrorID() common.Hash {
	return common.HexToHash("0x489013dbeed7e08096d8cc07e8bf97f668c362b0ba908a7d8783ab7a36140b6e")
}

// UnpackRequestFailedError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error RequestFailed(uint256 position, bytes reason)
func (multicall *Multicall) UnpackRequestFailedError(raw []byte) (*MulticallRequestFailed, error) {
	out := new(MulticallRequestFailed)
	if err := multicall.abi.UnpackIntoInterface(out, "RequestFailed", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PayingShopMetaData contains all meta data concerning the PayingShop contract.
var PayingShopMetaData = bind.MetaData{
	ABI: "[{\"inputs\":[{\"internalType\":\"address\",\"name\":\"shopOwner\",\"type\":\"address\"},{\"internalType\":\"address\",\"name\":\"firstAgent\",\"type\":\"address\"}],\"stateMutability\":\"payable\",\"type\":\"constructor\"},{\"inputs\":[{\"internalType\":\"bytes32\",\"name\":\"invoiceRef\",\"type\":\"bytes32\"}],\"name\":\"AlreadyPaid\",\"type\":\"error\"},{\"inputs\":[],\"name\":\"NoOwner\",\"type\":\"error\"},{\"inputs\":[{\"internalType\":\"address\",\"name\":\"caller\",\"type\":\"address\"}],\"name\":\"NotOwner\",\"type\":\"error\"},{\"inputs\":[{\"internalType\":\"address\",\"name\":\"caller\",\"type\":\"address\"}],\"name\":\"NotPayer\",\"type\":\"error\"},{\"inputs\":[{\"internalType\":\"address\",\"name\":\"payee\",\"type\":\"address\"},{\"internalType\":\"uint256\",\"name\":\"amount\",\"type\":\"uint256\"}],\"name\":\"TransferFailed\",\"type\":\"error\"},{\"anonymous\":false,\"inputs\":[{\"indexed\":true,\"internalType\":\"address\",\"name\":\"agent\",\"type\":\"address\"}],\"name\":\"AgentChanged\",\"type\":\"event\"},{\"anonymous\":false,\"inputs\":[{\"indexed\":true,\"internalType\":\"bytes32\",\"name\":\"invoiceRef\",\"type\":\"bytes32\"},{\"indexed\":true,\"internalType\":\"address\",\"name\":\"payee\",\"type\":\"address\"},{\"indexed\":false,\"internalType\":\"uint256\",\"name\":\"amount\",\"type\":\"uint256\"},{\"indexed\":true,\"internalType\":\"address\",\"name\":\"by\",\"type\":\"address\"}],\"name\":\"Paid\",\"type\":\"event\"},{\"inputs\":[],\"name\":\"agent\",\"outputs\":[{\"internalType\":\"address\",\"name\":\"\",\"type\":\"address\"}],\"stateMutability\":\"view\",\"type\":\"function\"},{\"inputs\":[],\"name\":\"owner\",\"outputs\":[{\"internalType\":\"address\",\"name\":\"\",\"type\":\"address\"}],\"stateMutability\":\"view\",\"type\":\"function\"},{\"inputs\":[{\"internalType\":\"bytes32\",\"name\":\"invoiceRef\",\"type\":\"bytes32\"}],\"name\":\"paid\",\"outputs\":[{\"internalType\":\"bool\",\"name\":\"\",\"type\":\"bool\"}],\"stateMutability\":\"view\",\"type\":\"function\"},{\"inputs\":[{\"internalType\":\"bytes32\",\"name\":\"invoiceRef\",\"type\":\"bytes32\"},{\"internalType\":\"address\",\"name\":\"payee\",\"type\":\"address\"},{\"internalType\":\"uint256\",\"name\":\"amount\",\"type\":\"uint256\"}],\"name\":\"pay\",\"outputs\":[],\"stateMutability\":\"nonpayable\",\"type\":\"function\"},{\"inputs\":[{\"internalType\":\"address\",\"name\":\"next\",\"type\":\"address\"}],\"name\":\"setAgent\",\"outputs\":[],\"stateMutability\":\"nonpayable\",\"type\":\"function\"},{\"inputs\":[],\"name\":\"startedAt\",\"outputs\":[{\"internalType\":\"uint256\",\"name\":\"\",\"type\":\"uint256\"}],\"stateMutability\":\"view\",\"type\":\"function\"},{\"stateMutability\":\"payable\",\"type\":\"receive\"}]",
	ID:  "a331ac7616a601eb4e654a96543b54fb49",
	Bin: "0x6080601f6104b738819003918201601f19168301916001600160401b038311848410176100d55780849260409485528339810103126100d05761004d6020610046836100eb565b92016100eb565b906001600160a01b031680156100bf5760018060a01b0319600054161760005560018060a01b03168060018060a01b0319600154161760015542600255604051907f4a2e63eb36ad3c667a1d8d1b18dfbf37d06f96b46b82b526a855175916515add600080a26103b790816101008239f35b633fa8f08160e11b60005260046000fd5b600080fd5b634e487b7160e01b600052604160045260246000fd5b51906001600160a01b03821682036100d05756fe6080806040526003361161001c575b50361561001a57600080fd5b005b60003560e01c9081638da5cb5b146103865750806397d4df671461019c578063add89bb21461016b578063bcf685ed146100b5578063f21f537d146100975763f5ff5c761461006b573861000e565b346100925760003660031901126100925760206001600160a01b0360015416604051908152f35b600080fd5b34610092576000366003190112610092576020600254604051908152f35b34610092576020366003190112610092576004356001600160a01b038116809103610092576001600160a01b0360005416330361013d57807fffffffffffffffffffffffff000000000000000000000000000000000000000060015416176001557f4a2e63eb36ad3c667a1d8d1b18dfbf37d06f96b46b82b526a855175916515add600080a2005b7f245aecd3000000000000000000000000000000000000000000000000000000006000523360045260246000fd5b34610092576020366003190112610092576004356000526003602052602060ff604060002054166040519015158152f35b34610092576060366003190112610092576004356024356001600160a01b0381169081810361009257604435926001600160a01b036001541633141580610371575b6103435780600052600360205260ff60406000205416610316578060005260036020526040600020600160ff1982541617905582604051918583527f4213353612abb3aa4eda552674857cdcaf087f18fcdbc7421e9ce8b971bbcb9360203394a464e8d4a5100083029083820464e8d4a51000148415171561030057600080809381935af13d156102fb573d67ffffffffffffffff81116102e55760405190601f8101601f19908116603f0116820167ffffffffffffffff8111838210176102e5576040528152600060203d92013e5b156102b557005b7f1c43b9760000000000000000000000000000000000000000000000000000000060005260045260245260446000fd5b634e487b7160e01b600052604160045260246000fd5b6102ae565b634e487b7160e01b600052601160045260246000fd5b7ff4b76a0e0000000000000000000000000000000000000000000000000000000060005260045260246000fd5b7f11a4cac0000000000000000000000000000000000000000000000000000000006000523360045260246000fd5b506001600160a01b03600054163314156101de565b34610092576000366003190112610092576020906001600160a01b03600054168152f3fea164736f6c6343000827000a",
}

// PayingShop is an auto generated Go binding around an Ethereum contract.
type PayingShop struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *PayingShop) GetABI() abi.ABI {
	return c.abi
}

// NewPayingShop creates a new instance of PayingShop.
func NewPayingShop() *PayingShop {
	parsed, err := PayingShopMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &PayingShop{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *PayingShop) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackConstructor is the Go binding used to pack the parameters required for
// contract deployment.
//
// Solidity: constructor(address shopOwner, address firstAgent) payable returns()
func (payingShop *PayingShop) PackConstructor(shopOwner common.Address, firstAgent common.Address) []byte {
	enc, err := payingShop.abi.Pack("", shopOwner, firstAgent)
	if err != nil {
		panic(err)
	}
	return enc
}

// PackAgent is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xf5ff5c76.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function agent() view returns(address)
func (payingShop *PayingShop) PackAgent() []byte {
	enc, err := payingShop.abi.Pack("agent")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackAgent is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xf5ff5c76.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function agent() view returns(address)
func (payingShop *PayingShop) TryPackAgent() ([]byte, error) {
	return payingShop.abi.Pack("agent")
}

// UnpackAgent is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xf5ff5c76.
//
// Solidity: function agent() view returns(address)
func (payingShop *PayingShop) UnpackAgent(data []byte) (common.Address, error) {
	out, err := payingShop.abi.Unpack("agent", data)
	if err != nil {
		return *new(common.Address), err
	}
	out0 := *abi.ConvertType(out[0], new(common.Address)).(*common.Address)
	return out0, nil
}

// PackOwner is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x8da5cb5b.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function owner() view returns(address)
func (payingShop *PayingShop) PackOwner() []byte {
	enc, err := payingShop.abi.Pack("owner")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackOwner is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x8da5cb5b.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function owner() view returns(address)
func (payingShop *PayingShop) TryPackOwner() ([]byte, error) {
	return payingShop.abi.Pack("owner")
}

// UnpackOwner is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x8da5cb5b.
//
// Solidity: function owner() view returns(address)
func (payingShop *PayingShop) UnpackOwner(data []byte) (common.Address, error) {
	out, err := payingShop.abi.Unpack("owner", data)
	if err != nil {
		return *new(common.Address), err
	}
	out0 := *abi.ConvertType(out[0], new(common.Address)).(*common.Address)
	return out0, nil
}

// PackPaid is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xadd89bb2.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function paid(bytes32 invoiceRef) view returns(bool)
func (payingShop *PayingShop) PackPaid(invoiceRef [32]byte) []byte {
	enc, err := payingShop.abi.Pack("paid", invoiceRef)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackPaid is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xadd89bb2.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function paid(bytes32 invoiceRef) view returns(bool)
func (payingShop *PayingShop) TryPackPaid(invoiceRef [32]byte) ([]byte, error) {
	return payingShop.abi.Pack("paid", invoiceRef)
}

// UnpackPaid is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xadd89bb2.
//
// Solidity: function paid(bytes32 invoiceRef) view returns(bool)
func (payingShop *PayingShop) UnpackPaid(data []byte) (bool, error) {
	out, err := payingShop.abi.Unpack("paid", data)
	if err != nil {
		return *new(bool), err
	}
	out0 := *abi.ConvertType(out[0], new(bool)).(*bool)
	return out0, nil
}

// PackPay is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x97d4df67.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function pay(bytes32 invoiceRef, address payee, uint256 amount) returns()
func (payingShop *PayingShop) PackPay(invoiceRef [32]byte, payee common.Address, amount *big.Int) []byte {
	enc, err := payingShop.abi.Pack("pay", invoiceRef, payee, amount)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackPay is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x97d4df67.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function pay(bytes32 invoiceRef, address payee, uint256 amount) returns()
func (payingShop *PayingShop) TryPackPay(invoiceRef [32]byte, payee common.Address, amount *big.Int) ([]byte, error) {
	return payingShop.abi.Pack("pay", invoiceRef, payee, amount)
}

// PackSetAgent is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xbcf685ed.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function setAgent(address next) returns()
func (payingShop *PayingShop) PackSetAgent(next common.Address) []byte {
	enc, err := payingShop.abi.Pack("setAgent", next)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSetAgent is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xbcf685ed.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function setAgent(address next) returns()
func (payingShop *PayingShop) TryPackSetAgent(next common.Address) ([]byte, error) {
	return payingShop.abi.Pack("setAgent", next)
}

// PackStartedAt is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xf21f537d.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function startedAt() view returns(uint256)
func (payingShop *PayingShop) PackStartedAt() []byte {
	enc, err := payingShop.abi.Pack("startedAt")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackStartedAt is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xf21f537d.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function startedAt() view returns(uint256)
func (payingShop *PayingShop) TryPackStartedAt() ([]byte, error) {
	return payingShop.abi.Pack("startedAt")
}

// UnpackStartedAt is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xf21f537d.
//
// Solidity: function startedAt() view returns(uint256)
func (payingShop *PayingShop) UnpackStartedAt(data []byte) (*big.Int, error) {
	out, err := payingShop.abi.Unpack("startedAt", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// PayingShopAgentChanged represents a AgentChanged event raised by the PayingShop contract.
type PayingShopAgentChanged struct {
	Agent common.Address
	Raw   *types.Log // Blockchain specific contextual infos
}

const PayingShopAgentChangedEventName = "AgentChanged"

// ContractEventName returns the user-defined event name.
func (PayingShopAgentChanged) ContractEventName() string {
	return PayingShopAgentChangedEventName
}

// UnpackAgentChangedEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event AgentChanged(address indexed agent)
func (payingShop *PayingShop) UnpackAgentChangedEvent(log *types.Log) (*PayingShopAgentChanged, error) {
	event := "AgentChanged"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != payingShop.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(PayingShopAgentChanged)
	if len(log.Data) > 0 {
		if err := payingShop.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range payingShop.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// PayingShopPaid represents a Paid event raised by the PayingShop contract.
type PayingShopPaid struct {
	InvoiceRef [32]byte
	Payee      common.Address
	Amount     *big.Int
	By         common.Address
	Raw        *types.Log // Blockchain specific contextual infos
}

const PayingShopPaidEventName = "Paid"

// ContractEventName returns the user-defined event name.
func (PayingShopPaid) ContractEventName() string {
	return PayingShopPaidEventName
}

// UnpackPaidEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event Paid(bytes32 indexed invoiceRef, address indexed payee, uint256 amount, address indexed by)
func (payingShop *PayingShop) UnpackPaidEvent(log *types.Log) (*PayingShopPaid, error) {
	event := "Paid"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != payingShop.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(PayingShopPaid)
	if len(log.Data) > 0 {
		if err := payingShop.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range payingShop.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// UnpackError attempts to decode the provided error data using user-defined
// error definitions.
func (payingShop *PayingShop) UnpackError(raw []byte) (any, error) {
	if bytes.Equal(raw[:4], payingShop.abi.Errors["AlreadyPaid"].ID.Bytes()[:4]) {
		return payingShop.UnpackAlreadyPaidError(raw[4:])
	}
	if bytes.Equal(raw[:4], payingShop.abi.Errors["NoOwner"].ID.Bytes()[:4]) {
		return payingShop.UnpackNoOwnerError(raw[4:])
	}
	if bytes.Equal(raw[:4], payingShop.abi.Errors["NotOwner"].ID.Bytes()[:4]) {
		return payingShop.UnpackNotOwnerError(raw[4:])
	}
	if bytes.Equal(raw[:4], payingShop.abi.Errors["NotPayer"].ID.Bytes()[:4]) {
		return payingShop.UnpackNotPayerError(raw[4:])
	}
	if bytes.Equal(raw[:4], payingShop.abi.Errors["TransferFailed"].ID.Bytes()[:4]) {
		return payingShop.UnpackTransferFailedError(raw[4:])
	}
	return nil, errors.New("Unknown error")
}

// PayingShopAlreadyPaid represents a AlreadyPaid error raised by the PayingShop contract.
type PayingShopAlreadyPaid struct {
	InvoiceRef [32]byte
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error AlreadyPaid(bytes32 invoiceRef)
func PayingShopAlreadyPaidErrorID() common.Hash {
	return common.HexToHash("0xf4b76a0e190620c3521e4dfff16272055d2f85fe92a49677762cbf7ede84fc06")
}

// UnpackAlreadyPaidError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error AlreadyPaid(bytes32 invoiceRef)
func (payingShop *PayingShop) UnpackAlreadyPaidError(raw []byte) (*PayingShopAlreadyPaid, error) {
	out := new(PayingShopAlreadyPaid)
	if err := payingShop.abi.UnpackIntoInterface(out, "AlreadyPaid", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PayingShopNoOwner represents a NoOwner error raised by the PayingShop contract.
type PayingShopNoOwner struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NoOwner()
func PayingShopNoOwnerErrorID() common.Hash {
	return common.HexToHash("0x7f51e102a56ef32eaa1fd6ae7ca3136352c232a22677b8bfed2e871895ed151e")
}

// UnpackNoOwnerError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NoOwner()
func (payingShop *PayingShop) UnpackNoOwnerError(raw []byte) (*PayingShopNoOwner, error) {
	out := new(PayingShopNoOwner)
	if err := payingShop.abi.UnpackIntoInterface(out, "NoOwner", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PayingShopNotOwner represents a NotOwner error raised by the PayingShop contract.
type PayingShopNotOwner struct {
	Caller common.Address
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NotOwner(address caller)
func PayingShopNotOwnerErrorID() common.Hash {
	return common.HexToHash("0x245aecd3fabbd17d6c3c92dc7f0ab916ea8cbf6fc1862c8b56893090ac3fff4c")
}

// UnpackNotOwnerError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NotOwner(address caller)
func (payingShop *PayingShop) UnpackNotOwnerError(raw []byte) (*PayingShopNotOwner, error) {
	out := new(PayingShopNotOwner)
	if err := payingShop.abi.UnpackIntoInterface(out, "NotOwner", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PayingShopNotPayer represents a NotPayer error raised by the PayingShop contract.
type PayingShopNotPayer struct {
	Caller common.Address
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NotPayer(address caller)
func PayingShopNotPayerErrorID() common.Hash {
	return common.HexToHash("0x11a4cac08b1780339e8befb8d45ba18b332e8a9427e2478c926341cb75b1ebde")
}

// UnpackNotPayerError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NotPayer(address caller)
func (payingShop *PayingShop) UnpackNotPayerError(raw []byte) (*PayingShopNotPayer, error) {
	out := new(PayingShopNotPayer)
	if err := payingShop.abi.UnpackIntoInterface(out, "NotPayer", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// PayingShopTransferFailed represents a TransferFailed error raised by the PayingShop contract.
type PayingShopTransferFailed struct {
	Payee  common.Address
	Amount *big.Int
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error TransferFailed(address payee, uint256 amount)
func PayingShopTransferFailedErrorID() common.Hash {
	return common.HexToHash("0x1c43b9761b3fba5321ca8212bfc231945f668ccc0c446f333999eea9ce8fda81")
}

// UnpackTransferFailedError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error TransferFailed(address payee, uint256 amount)
func (payingShop *PayingShop) UnpackTransferFailedError(raw []byte) (*PayingShopTransferFailed, error) {
	out := new(PayingShopTransferFailed)
	if err := payingShop.abi.UnpackIntoInterface(out, "TransferFailed", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// ShopMetaData contains all meta data concerning the Shop contract.
var ShopMetaData = bind.MetaData{
	ABI: "[{\"inputs\":[{\"internalType\":\"address\",\"name\":\"shopOwner\",\"type\":\"address\"},{\"internalType\":\"address\",\"name\":\"firstAgent\",\"type\":\"address\"}],\"stateMutability\":\"nonpayable\",\"type\":\"constructor\"},{\"inputs\":[],\"name\":\"NoOwner\",\"type\":\"error\"},{\"inputs\":[{\"internalType\":\"address\",\"name\":\"caller\",\"type\":\"address\"}],\"name\":\"NotOwner\",\"type\":\"error\"},{\"anonymous\":false,\"inputs\":[{\"indexed\":true,\"internalType\":\"address\",\"name\":\"agent\",\"type\":\"address\"}],\"name\":\"AgentChanged\",\"type\":\"event\"},{\"inputs\":[],\"name\":\"agent\",\"outputs\":[{\"internalType\":\"address\",\"name\":\"\",\"type\":\"address\"}],\"stateMutability\":\"view\",\"type\":\"function\"},{\"inputs\":[],\"name\":\"owner\",\"outputs\":[{\"internalType\":\"address\",\"name\":\"\",\"type\":\"address\"}],\"stateMutability\":\"view\",\"type\":\"function\"},{\"inputs\":[{\"internalType\":\"address\",\"name\":\"next\",\"type\":\"address\"}],\"name\":\"setAgent\",\"outputs\":[],\"stateMutability\":\"nonpayable\",\"type\":\"function\"},{\"inputs\":[],\"name\":\"startedAt\",\"outputs\":[{\"internalType\":\"uint256\",\"name\":\"\",\"type\":\"uint256\"}],\"stateMutability\":\"view\",\"type\":\"function\"}]",
	ID:  "7d30781ee22dd353b1e71b40ffb9b8fe05",
	Bin: "0x6080346100d557601f6102b438819003918201601f19168301916001600160401b038311848410176100da5780849260409485528339810103126100d557610052602061004b836100f0565b92016100f0565b906001600160a01b031680156100c45760018060a01b0319600054161760005560018060a01b03168060018060a01b0319600154161760015542600255604051907f4a2e63eb36ad3c667a1d8d1b18dfbf37d06f96b46b82b526a855175916515add600080a26101af90816101058239f35b633fa8f08160e11b60005260046000fd5b600080fd5b634e487b7160e01b600052604160045260246000fd5b51906001600160a01b03821682036100d55756fe6080806040526003361161001257600080fd5b60003560e01c9081638da5cb5b1461017157508063bcf685ed146100a1578063f21f537d146100835763f5ff5c761461004a57600080fd5b3461007e57600036600319011261007e57602073ffffffffffffffffffffffffffffffffffffffff60015416604051908152f35b600080fd5b3461007e57600036600319011261007e576020600254604051908152f35b3461007e57602036600319011261007e5760043573ffffffffffffffffffffffffffffffffffffffff811680910361007e5773ffffffffffffffffffffffffffffffffffffffff60005416330361014357807fffffffffffffffffffffffff000000000000000000000000000000000000000060015416176001557f4a2e63eb36ad3c667a1d8d1b18dfbf37d06f96b46b82b526a855175916515add600080a2005b7f245aecd3000000000000000000000000000000000000000000000000000000006000523360045260246000fd5b3461007e57600036600319011261007e5760209073ffffffffffffffffffffffffffffffffffffffff600054168152f3fea164736f6c6343000827000a",
}

// Shop is an auto generated Go binding around an Ethereum contract.
type Shop struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *Shop) GetABI() abi.ABI {
	return c.abi
}

// NewShop creates a new instance of Shop.
func NewShop() *Shop {
	parsed, err := ShopMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &Shop{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *Shop) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackConstructor is the Go binding used to pack the parameters required for
// contract deployment.
//
// Solidity: constructor(address shopOwner, address firstAgent) returns()
func (shop *Shop) PackConstructor(shopOwner common.Address, firstAgent common.Address) []byte {
	enc, err := shop.abi.Pack("", shopOwner, firstAgent)
	if err != nil {
		panic(err)
	}
	return enc
}

// PackAgent is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xf5ff5c76.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function agent() view returns(address)
func (shop *Shop) PackAgent() []byte {
	enc, err := shop.abi.Pack("agent")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackAgent is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xf5ff5c76.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function agent() view returns(address)
func (shop *Shop) TryPackAgent() ([]byte, error) {
	return shop.abi.Pack("agent")
}

// UnpackAgent is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xf5ff5c76.
//
// Solidity: function agent() view returns(address)
func (shop *Shop) UnpackAgent(data []byte) (common.Address, error) {
	out, err := shop.abi.Unpack("agent", data)
	if err != nil {
		return *new(common.Address), err
	}
	out0 := *abi.ConvertType(out[0], new(common.Address)).(*common.Address)
	return out0, nil
}

// PackOwner is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x8da5cb5b.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function owner() view returns(address)
func (shop *Shop) PackOwner() []byte {
	enc, err := shop.abi.Pack("owner")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackOwner is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x8da5cb5b.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function owner() view returns(address)
func (shop *Shop) TryPackOwner() ([]byte, error) {
	return shop.abi.Pack("owner")
}

// UnpackOwner is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x8da5cb5b.
//
// Solidity: function owner() view returns(address)
func (shop *Shop) UnpackOwner(data []byte) (common.Address, error) {
	out, err := shop.abi.Unpack("owner", data)
	if err != nil {
		return *new(common.Address), err
	}
	out0 := *abi.ConvertType(out[0], new(common.Address)).(*common.Address)
	return out0, nil
}

// PackSetAgent is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xbcf685ed.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function setAgent(address next) returns()
func (shop *Shop) PackSetAgent(next common.Address) []byte {
	enc, err := shop.abi.Pack("setAgent", next)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSetAgent is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xbcf685ed.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function setAgent(address next) returns()
func (shop *Shop) TryPackSetAgent(next common.Address) ([]byte, error) {
	return shop.abi.Pack("setAgent", next)
}

// PackStartedAt is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xf21f537d.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function startedAt() view returns(uint256)
func (shop *Shop) PackStartedAt() []byte {
	enc, err := shop.abi.Pack("startedAt")
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackStartedAt is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xf21f537d.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function startedAt() view returns(uint256)
func (shop *Shop) TryPackStartedAt() ([]byte, error) {
	return shop.abi.Pack("startedAt")
}

// UnpackStartedAt is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xf21f537d.
//
// Solidity: function startedAt() view returns(uint256)
func (shop *Shop) UnpackStartedAt(data []byte) (*big.Int, error) {
	out, err := shop.abi.Unpack("startedAt", data)
	if err != nil {
		return new(big.Int), err
	}
	out0 := abi.ConvertType(out[0], new(big.Int)).(*big.Int)
	return out0, nil
}

// ShopAgentChanged represents a AgentChanged event raised by the Shop contract.
type ShopAgentChanged struct {
	Agent common.Address
	Raw   *types.Log // Blockchain specific contextual infos
}

const ShopAgentChangedEventName = "AgentChanged"

// ContractEventName returns the user-defined event name.
func (ShopAgentChanged) ContractEventName() string {
	return ShopAgentChangedEventName
}

// UnpackAgentChangedEvent is the Go binding that unpacks the event data emitted
// by contract.
//
// Solidity: event AgentChanged(address indexed agent)
func (shop *Shop) UnpackAgentChangedEvent(log *types.Log) (*ShopAgentChanged, error) {
	event := "AgentChanged"
	if len(log.Topics) == 0 {
		return nil, bind.ErrNoEventSignature
	}
	if log.Topics[0] != shop.abi.Events[event].ID {
		return nil, bind.ErrEventSignatureMismatch
	}
	out := new(ShopAgentChanged)
	if len(log.Data) > 0 {
		if err := shop.abi.UnpackIntoInterface(out, event, log.Data); err != nil {
			return nil, err
		}
	}
	var indexed abi.Arguments
	for _, arg := range shop.abi.Events[event].Inputs {
		if arg.Indexed {
			indexed = append(indexed, arg)
		}
	}
	if err := abi.ParseTopics(out, indexed, log.Topics[1:]); err != nil {
		return nil, err
	}
	out.Raw = log
	return out, nil
}

// UnpackError attempts to decode the provided error data using user-defined
// error definitions.
func (shop *Shop) UnpackError(raw []byte) (any, error) {
	if bytes.Equal(raw[:4], shop.abi.Errors["NoOwner"].ID.Bytes()[:4]) {
		return shop.UnpackNoOwnerError(raw[4:])
	}
	if bytes.Equal(raw[:4], shop.abi.Errors["NotOwner"].ID.Bytes()[:4]) {
		return shop.UnpackNotOwnerError(raw[4:])
	}
	return nil, errors.New("Unknown error")
}

// ShopNoOwner represents a NoOwner error raised by the Shop contract.
type ShopNoOwner struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NoOwner()
func ShopNoOwnerErrorID() common.Hash {
	return common.HexToHash("0x7f51e102a56ef32eaa1fd6ae7ca3136352c232a22677b8bfed2e871895ed151e")
}

// UnpackNoOwnerError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NoOwner()
func (shop *Shop) UnpackNoOwnerError(raw []byte) (*ShopNoOwner, error) {
	out := new(ShopNoOwner)
	if err := shop.abi.UnpackIntoInterface(out, "NoOwner", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// ShopNotOwner represents a NotOwner error raised by the Shop contract.
type ShopNotOwner struct {
	Caller common.Address
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NotOwner(address caller)
func ShopNotOwnerErrorID() common.Hash {
	return common.HexToHash("0x245aecd3fabbd17d6c3c92dc7f0ab916ea8cbf6fc1862c8b56893090ac3fff4c")
}

// UnpackNotOwnerError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NotOwner(address caller)
func (shop *Shop) UnpackNotOwnerError(raw []byte) (*ShopNotOwner, error) {
	out := new(ShopNotOwner)
	if err := shop.abi.UnpackIntoInterface(out, "NotOwner", raw); err != nil {
		return nil, err
	}
	return out, nil
}
